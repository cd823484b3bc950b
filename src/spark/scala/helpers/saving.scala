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
  def files(folder: Path): Array[Path] =
    contents(folder).flatMap(entry => if (entry.getName.contains('=') && fs.getFileStatus(entry).isDirectory) files(entry) else Array(entry))
  def compressed(out: java.io.OutputStream): java.io.OutputStream = extensionOf(path) match {
    case "gz" => new java.util.zip.GZIPOutputStream(out)
    case "zst" => new com.github.luben.zstd.ZstdOutputStream(out).setChecksum(true)
    case _ => out
  }
  def move(from: Path, to: Path) = if (!fs.rename(from, to)) sys.error(s"cannot move $from to $to")
  /** It fails if another save has taken the place, where Hadoop would replace a file or move into a folder. */
  def putInPlace(staged: Path): Unit =
    if (target.toUri.getScheme == "file") java.nio.file.Files.move(java.nio.file.Path.of(staged.toUri), java.nio.file.Path.of(target.toUri))
    else {
      move(staged, target)
      if (!isOneFile && fs.delete(new Path(target, staged.getName), true)) sys.error(s"$path already exists")
    }
  def checkTarget(): Unit = if (fs.exists(target)) {
    if (!overwrite) sys.error(s"$path already exists; pass overwrite = true to replace it, or save somewhere else")
    val isJobOutput = contents(target).isEmpty || fs.exists(new Path(target, "_SUCCESS")) &&
      files(target).forall(_.getName.matches("\\.?(part-\\d{5}.*|_SUCCESS(\\.crc)?)"))
    if (fs.getFileStatus(target).isFile != isOneFile || !isOneFile && !isJobOutput)
      sys.error(s"$path is not what such a job saves, so it will not be replaced")
  }
  checkTarget()
  val staging = new Path(target.getParent, s".rddsh-saving-${UUID.randomUUID}")
  val (folder, joined, old) = (new Path(staging, "parts"), new Path(staging, "joined"), new Path(staging, "old"))
  try {
    write(folder.toString)
    val (parts, others) = files(folder).partition(_.getName.startsWith("part-"))
    others.filter(_.getName.endsWith(".crc")).foreach(fs.delete(_, false))
    if (isOneFile) Using.resource(compressed(fs.create(joined)))(out => parts.foreach(part => Using.resource(fs.open(part))(_.transferTo(out))))
    else if (suffix.nonEmpty) parts.foreach(part => move(part, part.suffix(suffix)))
    if (org.apache.hadoop.util.ShutdownHookManager.get.isShutdownInProgress) sys.error("the save was interrupted")
    checkTarget()
    if (overwrite && fs.exists(target)) move(target, old)
    try putInPlace(if (isOneFile) joined else folder)
    finally if (!fs.exists(target) && fs.exists(old)) move(old, target)
  } finally if (fs.exists(target) || !fs.exists(old)) fs.delete(staging, true)
}

/** Where rows are saved, and how lines are printed if that is standard output. */
final case class Output(path: String, overwrite: Boolean, folders: Seq[String], print: String => Unit) {
  private val isCompressed = Set("gz", "zst")(extensionOf(path))
  val isStream: Boolean = path == "-" || isCompressed
  val extension: String = extensionOf(if (isCompressed) path.take(path.lastIndexOf('.')) else path)
  require(!isStream || folders.isEmpty, "partitionBy makes folders, so name a folder")
  def isOneFile(extensions: String*): Boolean = isStream || folders.isEmpty && extensions.contains(extension)
}

/** Each line comes after its `name=value` folders. It is never compressed by the cluster's own default. */
def saveLines(lines: RDD[(String, String)], to: Output, isOneFile: Boolean, suffix: String): Unit =
  if (to.path == "-") lines.values.toLocalIterator.foreach(to.print)
  else saveWhole(lines.sparkContext, to.path, isOneFile, to.overwrite, suffix) { folder =>
    val conf = new JobConf(lines.sparkContext.hadoopConfiguration)
    conf.setBoolean("mapreduce.output.fileoutputformat.compress", false)
    if (to.folders.nonEmpty) lines.saveAsHadoopFile(folder, classOf[String], classOf[String], classOf[FolderedLines], conf)
    else lines.map(line => (NullWritable.get, new Text(line._2)))
      .saveAsHadoopFile(folder, classOf[NullWritable], classOf[Text], classOf[TextOutputFormat[NullWritable, Text]], conf)
  }

def saveAsTextFile[T](rdd: RDD[T], to: Output, kind: Kind = Kind()): Unit =
  saveLines(rdd.map(row => ("", showAs(row, kind))), to, to.isOneFile("txt"), "")

/** Gives a row's folders, and its other cells. */
def takingFolders(columns: Seq[String], folders: Seq[String]): Any => (String, Seq[Any]) = {
  for (name <- folders) require(columns.contains(name), s"the rows have no field `$name`")
  require(columns.diff(folders).nonEmpty, "partitionBy names every field, so the files would hold none")
  val (naming, kept) = (folders.map(columns.indexOf(_)), columns.diff(folders).map(columns.indexOf(_)))
  row => cellsOf(row, columns.size).pipe(cells => (foldersOf(folders, naming.map(cells)), kept.map(cells)))
}

/** A row's cells: its fields, or else itself. */
def cellsOf(row: Any, columns: Int): Seq[Any] = row match {
  case _: Seq[_] | _: Option[_] => Seq(row)
  case fields: Product if fields.productArity == columns => fields.productIterator.toVector
  case _ => Seq(row)
}

def noneAsKey: Nothing = sys.error("a Map has the key None, which cannot be saved; filter such rows out, or use getOrElse")

def hasNoneAsKey(value: Any): Boolean = value match {
  case map: Map[_, _] => map.exists { case (k, v) => k == None || hasNoneAsKey(k) || hasNoneAsKey(v) }
  case items: Iterable[_] => items.exists(hasNoneAsKey)
  case fields: Product => fields.productIterator.exists(hasNoneAsKey)
  case _ => false
}

/** A plain value as it is saved. An ordinary amount has no exponent, and a time that came with no zone gets none. */
def cellText(value: Any, kind: Kind): String = value match {
  case number: BigDecimal => number.bigDecimal.toPlainString
  case number: Number if number.toString.contains('E') && number.doubleValue.abs >= 1e-6 && number.doubleValue.abs < 1e16 =>
    val digits = new java.math.BigDecimal(number.toString).stripTrailingZeros
    digits.setScale(digits.scale.max(1)).toPlainString
  case time: Instant if kind.name == "LocalTime" => time.toString.stripSuffix("Z")
  case other => other.toString
}

/** A Map is an object whose names are its keys as text, unless `mapsAsPairs`. */
def toJson(value: Any, tuplesAsObjects: Boolean, kind: Kind = Kind(), mapsAsPairs: Boolean = false): String = {
  def quote(text: String) = "\"" + new String(JsonStringEncoder.getInstance.quoteAsString(text)) + "\""
  def inner(part: Any, its: Kind) = toJson(part, tuplesAsObjects, its, mapsAsPairs)
  def fields(row: Product) = row.productIterator.zipWithIndex.map { case (field, at) => inner(field, kind(at)) }
  def array(items: Iterator[String]) = items.mkString("[", ",", "]")
  def entries(names: Iterator[String], values: Iterator[String]) =
    names.zip(values).map { case (name, json) => s"$name:$json" }.mkString("{", ",", "}")
  def nameOf(key: Any) = toJson(key, false, kind(0)) match {
    case "null" => noneAsKey
    case json => if (json.startsWith("\"")) json else quote(json)
  }
  value match {
    case option: Option[_] => option.fold("null")(inner(_, kind))
    case () => "null"
    case flag: Boolean => flag.toString
    case number: Number if number.doubleValue.isFinite => cellText(number, kind)
    case map: Map[_, _] if mapsAsPairs => array(map.iterator.map(inner(_, kind)))
    case map: Map[_, _] => entries(map.keysIterator.map(nameOf), map.valuesIterator.map(inner(_, kind(1))))
    case items: Iterable[_] => array(items.iterator.map(inner(_, kind(0))))
    case row: Record => entries(row.fieldNames.iterator.map(quote), fields(row))
    case tuple: Product if tuplesAsObjects => entries(tuple.productElementNames.map(quote), fields(tuple))
    case tuple: Product => array(fields(tuple))
    case other => quote(cellText(other, kind))
  }
}

def saveAsJson[T](rdd: RDD[T], to: Output, columns: Seq[String], kind: Kind = Kind()): Unit = {
  val kept = columns.diff(to.folders).map(name => (toJson(name, true) + ":", kind(columns.indexOf(name))))
  val lines = rdd.map(takingFolders(columns, to.folders)).mapValues { cells =>
    kept.zip(cells).map { case ((label, its), cell) => label + toJson(cell, true, its) }.mkString("{", ",", "}")
  }
  saveLines(lines, to, to.isOneFile("json", "jsonl", "ndjson"), ".json")
}

/** Text that would break a row, or would read back as None, a number, a truth value or a time. */
val needsQuotes = """(?s).*[,;|"\t\r\n].*|[\s\x{FEFF}].*|.*\s|(?i:true|false)|""".r

/** Whether a spreadsheet would run it. After `+`, `-` or `@` only a call or a `program|topic!item` link can do harm. */
def isFormula(text: String): Boolean = text.find(!" \t\n\f\r".contains(_)).exists {
  case '+' | '-' | '@' => functionCall.findFirstIn(text).nonEmpty || text.contains('|') && text.indexOf('|') < text.lastIndexOf('!')
  case first => first == '='
}

val functionCall = """[\p{L}_][0-9.]*\(""".r

def csvCell(value: Any, guardFormulas: Option[Boolean], kind: Kind): String = {
  def quote(text: String) = "\"" + text.replace("\"", "\"\"") + "\""
  value match {
    case option: Option[_] => option.fold("")(csvCell(_, guardFormulas, kind))
    case text: String if !guardFormulas.contains(false) && isFormula(text) =>
      if (guardFormulas.nonEmpty) quote("'" + text)
      else sys.error(s"a spreadsheet would run the cell ${toJson(text.take(60), false)} as a formula; " +
        "pass guardFormulas = true to put ' before such text, or guardFormulas = false to save it as it is")
    case text: String =>
      val isTime = text.indexOf('-') == 4 && plainTime.matches(text) && readTimestamp(text, "").isDefined
      if (isTime || isNumber(text) || needsQuotes.matches(text)) quote(text) else text
    case _: Iterable[_] | _: Product => quote(toJson(value, false, kind, mapsAsPairs = hasNoneAsKey(value)))
    case other => cellText(other, kind)
  }
}

/** A row of empty cells would be passed over, so one that is not among the `texts` is then written in quotes. */
def saveAsCsv[T](
    rdd: RDD[T], to: Output, guardFormulas: Option[Boolean], columns: Seq[String], texts: Seq[String], kind: Kind = Kind()): Unit = {
  val (isOneFile, kept) = (to.isOneFile("csv", "tsv"), columns.diff(to.folders))
  val (separator, hasFolders) = (if (isOneFile && to.extension == "tsv") "\t" else ",", to.folders.nonEmpty)
  val (header, markEmpty) = (kept.map(csvCell(_, guardFormulas, Kind())).mkString(separator), kept.indexWhere(!texts.contains(_)))
  val kinds = kept.map(name => kind(columns.indexOf(name)))
  val lines = rdd.map(takingFolders(columns, to.folders)).mapPartitionsWithIndex { (index, rows) =>
    val begun = collection.mutable.Set("")
    Iterator(("", header)).filter(_ => !hasFolders && (index == 0 || !isOneFile)) ++ rows.flatMap { case (folder, row) =>
      val cells = row.lazyZip(kinds).map(csvCell(_, guardFormulas, _))
      // The space tells it from the empty string.
      def marked = if (markEmpty < 0) cells.updated(0, "\"\" ") else cells.updated(markEmpty, "\"\"")
      (Option.when(begun.add(folder))(header).toList :+ (if (cells.forall(_.isEmpty)) marked else cells).mkString(separator)).map((folder, _))
    }
  }
  saveLines(lines, to, isOneFile, ".csv")
}

def sqlRow(cells: Seq[Any], row: StructType): Row = Row.fromSeq(cells.lazyZip(row).map((cell, field) => sqlValue(cell, field.dataType)))

def sqlValue(value: Any, sqlType: DataType): Any = (value, sqlType) match {
  case (option: Option[_], _) => option.map(sqlValue(_, sqlType)).orNull
  case ((), _) => null
  case (map: Map[_, _], MapType(keys, values, _)) =>
    map.map { case (k, v) => (Option(sqlValue(k, keys)).getOrElse(noneAsKey), sqlValue(v, values)) }
  case (items: Iterable[_], ArrayType(item, _)) => items.toVector.map(sqlValue(_, item))
  case (fields: Product, row: StructType) => sqlRow(fields.productIterator.toVector, row)
  case (n: Long, ByteType) => BigInt(n).bigInteger.byteValueExact
  case (n: Long, ShortType) => BigInt(n).bigInteger.shortValueExact
  case (n: Long, IntegerType) => Math.toIntExact(n)
  // Spark would round it.
  case (number: BigDecimal, column: DecimalType) => inColumn(number, column.precision, column.scale).map(_.bigDecimal).getOrElse(
    sys.error(s"${number.bigDecimal.toPlainString} does not fit a ${column.sql}; use setScale or round first"))
  case (time: Instant, TimestampNTZType) => LocalDateTime.ofInstant(time, UTC)
  case (hex: String, BinaryType) => java.util.HexFormat.of.parseHex(hex)
  case _ => value
}

/** Parquet files cannot be joined end to end, so one file is written by one task. */
def saveAsParquet[T](rdd: RDD[T], to: Output, schema: StructType): Unit = {
  require(!to.isStream, "Parquet is not text, and is compressed already; name a folder or a file that ends in .parquet")
  val isOneFile = to.isOneFile("parquet")
  // It refuses the text that Spark would save as None.
  val checkFolders = takingFolders(schema.fieldNames.toSeq, to.folders)
  val rows = rdd.map(row => sqlRow(cellsOf(row.tap(checkFolders), schema.size), schema))
  val table = sqlSession(rdd.sparkContext).createDataFrame(rows, schema)
  val writer = (if (isOneFile) table.coalesce(1) else table).write.partitionBy(to.folders: _*)
  saveWhole(rdd.sparkContext, to.path, isOneFile, to.overwrite, "")(writer.parquet(_))
}
