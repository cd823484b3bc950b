/** A folder, a path that means its files of data, and the values that the `name=value` folders down to it give. */
final case class Folder(path: String, glob: String, values: Map[String, Option[String]]) {
  def text(name: String): Option[String] = values(name)
  def apply(name: String): Option[Cell] = text(name).filter(_.nonEmpty).map(new Cell(_, path, name))
}

/** For the RDD of a reader of folders: for each partition, a row that has only its folder's fields. */
val folderRows = new java.util.WeakHashMap[RDD[_], Seq[Any]]

def readFolders[T: ClassTag](sc: SparkContext, path: String, depth: Int)(read: Folder => RDD[T])(bare: Folder => T): RDD[T] = {
  val byFolder = pathParts(path).flatMap(new DataFiles(sc, _).all.map(_._1).groupBy(_.getParent).toVector.sortBy(_._1.toString))
  if (byFolder.isEmpty) sys.error(s"there are no files in $path")
  val folders = byFolder.map { case (folder, files) =>
    val names = pathAndAncestors(folder).take(depth).toVector
    if (!names.forall(isNameAndValue)) sys.error(s"the files of $path lie in folders of different columns")
    val values = names.map(_.getName.split("=", 2)).map { parts =>
      (percentDecoded(parts(0)), Option.when(parts(1) != "__HIVE_DEFAULT_PARTITION__")(percentDecoded(parts(1))))
    }
    Folder(folder.toString, pathOfFiles(files), values.toMap)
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
  def text(name: String, value: Any): String = value match {
    case option: Option[_] => option.fold("__HIVE_DEFAULT_PARTITION__")(text(name, _))
    case "" | "__HIVE_DEFAULT_PARTITION__" => sys.error(s"`$name` is the text ${inQuotes(value)} in some rows, and its folder would read back as None")
    case time: Instant => time.toString.replace('T', ' ').stripSuffix("Z")
    case number: BigDecimal => number.bigDecimal.toPlainString
    case other => other.toString
  }
  names.lazyZip(values).map((name, value) => s"${escaped(name)}=${escaped(text(name, value))}/").mkString
}

/** Puts each line in the folder that its key names. */
final class FolderedLines extends MultipleTextOutputFormat[Any, Any] {
  override def generateFileNameForKeyValue(key: Any, value: Any, name: String): String = s"$key$name"
  override def generateActualKey(key: Any, value: Any): Any = NullWritable.get
}
