def extensionOf(path: String): String = new Path(path).getName.split('.').drop(1).lastOption.mkString.toLowerCase

/**
 * Has `write` fill a folder beside `path`, and then renames it into place, so that the output appears whole or
 * not at all. If `isOneFile`, the parts are joined first.
 */
def saveWhole(sc: SparkContext, path: String, isOneFile: Boolean, overwrite: Boolean, suffix: String)(
    write: String => Unit): Unit = {
  val fs = new Path(path).getFileSystem(sc.hadoopConfiguration) match {
    case local: LocalFileSystem => local.getRaw
    case remote => remote
  }
  val target = fs.makeQualified(new Path(path))
  def contents(folder: Path) = fs.listStatus(folder).map(_.getPath).sortBy(part => (part.getName.length, part.getName))
  def move(from: Path, to: Path) = if (!fs.rename(from, to)) sys.error(s"cannot move $from to $to")
  if (fs.exists(target)) {
    if (!overwrite) sys.error(s"$path already exists; pass overwrite = true to replace it, or save somewhere else")
    val names = contents(target).map(_.getName)
    val isJobOutput = names.isEmpty || names.contains("_SUCCESS") && names.forall(_.matches("\\.?(part-\\d{5}.*|_SUCCESS(\\.crc)?)"))
    if (fs.getFileStatus(target).isFile != isOneFile || !isOneFile && !isJobOutput)
      sys.error(s"$path is not what such a job saves, so it will not be replaced")
  }
  val staging = new Path(target.getParent, s".rddsh-saving-${UUID.randomUUID}")
  val (folder, joined, old) = (new Path(staging, "parts"), new Path(staging, "joined"), new Path(staging, "old"))
  try {
    write(folder.toString)
    val (parts, others) = contents(folder).partition(_.getName.startsWith("part-"))
    others.filter(_.getName.endsWith(".crc")).foreach(fs.delete(_, false))
    if (isOneFile) Using.resource(fs.create(joined))(out => parts.foreach(part => Using.resource(fs.open(part))(_.transferTo(out))))
    else if (suffix.nonEmpty) parts.foreach(part => move(part, part.suffix(suffix)))
    if (fs.exists(target)) move(target, old)
    try move(if (isOneFile) joined else folder, target)
    finally if (!fs.exists(target) && fs.exists(old)) move(old, target)
  } finally if (fs.exists(target) || !fs.exists(old)) fs.delete(staging, true)
}

/** As `saveAsTextFile`, but never compressed, whatever the cluster does by default. */
def writeLines(lines: RDD[String], folder: String): Unit = {
  val conf = new JobConf(lines.sparkContext.hadoopConfiguration)
  conf.setBoolean("mapreduce.output.fileoutputformat.compress", false)
  lines.map(line => (NullWritable.get, new Text(line)))
    .saveAsHadoopFile(folder, classOf[NullWritable], classOf[Text], classOf[TextOutputFormat[NullWritable, Text]], conf)
}

def saveAsTextFile[T](rdd: RDD[T], path: String, overwrite: Boolean): Unit =
  saveWhole(rdd.sparkContext, path, extensionOf(path) == "txt", overwrite, "")(writeLines(rdd.map(show), _))

/** A row's cells: its fields, or else itself. */
def cellsOf(row: Any, columns: Int): Seq[Any] = row match {
  case _: Seq[_] | _: Option[_] => Seq(row)
  case fields: Product if fields.productArity == columns => fields.productIterator.toVector
  case _ => Seq(row)
}

def toJson(value: Any, tuplesAsObjects: Boolean): String = {
  def quote(text: String) = "\"" + new String(JsonStringEncoder.getInstance.quoteAsString(text)) + "\""
  def array(items: Iterator[Any], asObjects: Boolean) = items.map(toJson(_, asObjects)).mkString("[", ",", "]")
  def entries(names: Seq[String], row: Product) =
    names.zip(row.productIterator).map { case (name, v) => quote(name) + ":" + toJson(v, tuplesAsObjects) }.mkString("{", ",", "}")
  value match {
    case option: Option[_] => option.fold("null")(toJson(_, tuplesAsObjects))
    case () => "null"
    case _: Long | _: Boolean => value.toString
    case x: Double if x.isFinite => x.toString
    case items: Seq[_] => array(items.iterator, tuplesAsObjects)
    case map: Map[_, _] => array(map.iterator, false)
    case row: Record => entries(row.fieldNames, row)
    case tuple: Product if tuplesAsObjects => entries(tuple.productElementNames.toVector, tuple)
    case tuple: Product => array(tuple.productIterator, false)
    case other => quote(other.toString)
  }
}

def saveAsJson[T](rdd: RDD[T], path: String, overwrite: Boolean, hasFields: Boolean): Unit =
  saveWhole(rdd.sparkContext, path, Set("json", "jsonl", "ndjson")(extensionOf(path)), overwrite, ".json") { folder =>
    writeLines(rdd.map(row => if (hasFields) toJson(row, true) else s"{\"value\":${toJson(row, true)}}"), folder)
  }

/** Text that would break a row, or would read back as None, a number, a truth value or a time. */
val needsQuotes = """(?s).*[,;|"\t\r\n].*|[\s\x{FEFF}].*|.*\s|(?i:true|false)|NaN|-?Infinity|-?(0|[1-9]\d*)?(\.\d*)?([eE][-+]?\d+)?""".r

def csvCell(value: Any, guardFormulas: Boolean): String = {
  def quote(text: String) = "\"" + text.replace("\"", "\"\"") + "\""
  value match {
    case option: Option[_] => option.fold("")(csvCell(_, guardFormulas))
    case text: String if guardFormulas && text.matches("(?s) *[-=+@\t\r].*") && text.toDoubleOption.isEmpty => quote("'" + text)
    case text: String =>
      val isTime = text.indexOf('-') == 4 && readTimestamp(text, "").isDefined
      if (isTime || needsQuotes.matches(text)) quote(text) else text
    case _: Iterable[_] | _: Product => quote(toJson(value, false))
    case other => other.toString
  }
}

/** A row of empty cells would be passed over, so the one at `markEmpty`, which is not text, is then written in quotes. */
def saveAsCsv[T](
    rdd: RDD[T], path: String, overwrite: Boolean, guardFormulas: Boolean, columns: Seq[String], markEmpty: Option[Int]): Unit = {
  val (isOneFile, separator) = (Set("csv", "tsv")(extensionOf(path)), if (extensionOf(path) == "tsv") "\t" else ",")
  val lines = rdd.mapPartitionsWithIndex { (index, rows) =>
    Iterator(columns.map(csvCell(_, false)).mkString(separator)).filter(_ => index == 0 || !isOneFile) ++ rows.map { row =>
      val cells = cellsOf(row, columns.size).map(csvCell(_, guardFormulas))
      // The space tells it from the empty string.
      def marked = markEmpty.fold(cells.updated(0, "\"\" "))(cells.updated(_, "\"\""))
      (if (cells.forall(_.isEmpty)) marked else cells).mkString(separator)
    }
  }
  saveWhole(rdd.sparkContext, path, isOneFile, overwrite, ".csv")(writeLines(lines, _))
}

/** Parquet files cannot be joined end to end, so one file is written by one task. */
def saveAsParquet[T](rdd: RDD[T], path: String, overwrite: Boolean, schema: StructType): Unit = {
  def plain(value: Any): Any = value match {
    case option: Option[_] => option.map(plain).orNull
    case items: Seq[_] => items.map(plain)
    case map: Map[_, _] => map.map { case (k, v) => (plain(k), plain(v)) }
    case fields: Product => Row.fromSeq(fields.productIterator.map(plain).toVector)
    case other => other
  }
  val isOneFile = extensionOf(path) == "parquet"
  val table = sqlSession(rdd.sparkContext).createDataFrame(rdd.map(row => Row.fromSeq(cellsOf(row, schema.size).map(plain))), schema)
  saveWhole(rdd.sparkContext, path, isOneFile, overwrite, "")((if (isOneFile) table.coalesce(1) else table).write.parquet(_))
}
