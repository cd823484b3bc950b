/** A folder of files, and the values that the `name=value` folders down to it give. */
final case class Folder(path: String, values: Map[String, String]) {
  def apply(name: String): Option[Cell] =
    Some(values(name)).filter(text => text.nonEmpty && text != "__HIVE_DEFAULT_PARTITION__").map(new Cell(_, path, name))
  /** A pattern that matches only this folder. */
  def glob: String = path.replaceAll("""[\\*?\[\]{}^]""", """\\$0""").replace(',', '?')
}

/** For the RDD of a reader of folders: for each partition, a row that has only its folder's fields. */
val folderRows = new java.util.WeakHashMap[RDD[_], Seq[Any]]

def readFolders[T: ClassTag](sc: SparkContext, path: String, depth: Int)(read: Folder => RDD[T])(bare: Folder => T): RDD[T] = {
  def unescaped(text: String) = java.net.URLDecoder.decode(text.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), "UTF-8")
  val patterns = path.split(",(?![^{]*})").toVector.map(part => new Path(part + "/*=*" * depth))
  val found = patterns.flatMap(pattern => Option(pattern.getFileSystem(sc.hadoopConfiguration).globStatus(pattern)).toSeq.flatten)
  val folders = found.filter(_.isDirectory).map(_.getPath.toString).sorted.map { folder =>
    val names = folder.split('/').takeRight(depth).map(_.split("=", 2))
    Folder(folder, names.map(parts => (unescaped(parts(0)), unescaped(parts(1)))).toMap)
  }
  val parts = folders.map(read)
  val all = sc.union(parts)
  folderRows.put(all, folders.lazyZip(parts).flatMap((folder, part) => Seq.fill(part.getNumPartitions)(bare(folder))))
  if (parts.exists(rejected.containsKey)) rejected.put(all, sc.union(parts.map(rejected.get)))
  all
}

/** Leaves unread the folders whose own fields fail `test`, if `rdd` is a reader's. */
def skipFolders[T: ClassTag](rdd: RDD[T])(test: T => Boolean): RDD[T] = Option(folderRows.get(rdd)).fold(rdd) { rows =>
  val isWanted = rows.map(row => Try(test(row.asInstanceOf[T])).getOrElse(true)).toVector
  val wanted = org.apache.spark.rdd.PartitionPruningRDD.create(rdd, isWanted)
  val rest = rdd.sparkContext.parallelize(Seq.empty[T], 1)
  (if (isWanted.contains(true)) wanted else rest).tap(folderRows.put(_, rows.zip(isWanted).filter(_._2).map(_._1).padTo(1, rows.head)))
}

/** A row's folders, as Hive names them. */
def foldersOf(names: Seq[String], values: Seq[Any]): String = {
  def escaped(text: String) = text.flatMap(c => if (c < ' ' || c == 127 || "\"#%'*/:=?\\{[]^".contains(c)) f"%%${c.toInt}%02X" else c.toString)
  def text(value: Any): String = value match {
    case option: Option[_] => option.fold("")(text)
    case time: Instant => time.toString.replace('T', ' ').stripSuffix("Z")
    case other => other.toString
  }
  names.lazyZip(values.map(text)).map { (name, value) =>
    s"${escaped(name)}=${if (value.isEmpty) "__HIVE_DEFAULT_PARTITION__" else escaped(value)}/"
  }.mkString
}

/** Puts each line in the folder that its key names. */
final class FolderedLines extends MultipleTextOutputFormat[Any, Any] {
  override def generateFileNameForKeyValue(key: Any, value: Any, name: String): String = s"$key$name"
  override def generateActualKey(key: Any, value: Any): Any = NullWritable.get
}
