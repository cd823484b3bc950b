def extensionOf(path: String): String = new Path(path).getName.split('.').drop(1).lastOption.mkString.toLowerCase

/** Where rows are saved, what becomes of those that are there, and how lines are printed if that is standard output. */
final case class Output(written: String, overwrite: Boolean, folders: Seq[String], mode: Option[String], print: String => Unit) {
  val path: String = hadoopPath(written)
  private val isCompressed = Set("gz", "zst")(extensionOf(path))
  val isStream: Boolean = path == "-" || isCompressed
  val extension: String = extensionOf(if (isCompressed) path.take(path.lastIndexOf('.')) else path)
  val replacesAll: Boolean = overwrite || mode.contains("overwrite")
  val replacesFolders: Boolean = mode.contains("overwritePartitions")
  val keepsRows: Boolean = replacesFolders || mode.contains("append")
  for (name <- mode) require(keepsRows || name == "overwrite", s"there is no mode $name, only append, overwritePartitions and overwrite")
  require(!keepsRows || !overwrite, "overwrite = true replaces everything, and this mode does not")
  require(!replacesFolders || folders.nonEmpty, "the mode overwritePartitions needs partitionBy")
  require(!isStream || folders.isEmpty, "partitionBy makes folders, so name a folder")
  def isOneFile(extensions: String*): Boolean = isStream || folders.isEmpty && extensions.contains(extension)
}

/** One save. Its parts are written in a folder beside its place, and then moved, so that they appear whole or not at all. */
final class Saving(sc: SparkContext, to: Output, format: String, isOneFile: Boolean, header: String = "") {
  private val fs = new Path(to.path).getFileSystem(sc.hadoopConfiguration) match {
    case local: LocalFileSystem => local.getRaw
    case remote => remote
  }
  private val isLocal = fs.getUri.getScheme == "file"
  private val target = fs.makeQualified(new Path(to.path))
  private val id = f"${System.currentTimeMillis}%013d-${UUID.randomUUID.getLeastSignificantBits}%016x"
  private val staging = new Path(target.getParent, s".rddsh-saving-$id")
  private val (folder, joined, old) = (new Path(staging, "parts"), new Path(staging, "joined"), new Path(staging, "old"))
  /** While it is, the old folders in `staging` must stay. */
  private var isHalfDone = false
  private def contents(folder: Path) = fs.listStatus(folder).map(_.getPath).sortBy(part => (part.getName.length, part.getName)).toSeq
  private def files(folder: Path): Seq[Path] =
    contents(folder).flatMap(entry => if (isNameAndValue(entry) && fs.getFileStatus(entry).isDirectory) files(entry) else Seq(entry))
  private def parts(folder: Path) = files(folder).filter(_.getName.startsWith("part-"))
  private def between(top: Path, place: Path) = pathAndAncestors(place).take(place.depth - top.depth).map(_.getName).toSeq.reverse.mkString("/")
  private def hasOnlyParts(folder: Path) = files(folder).forall(_.getName.matches("\\.?(part-\\d{5}.*|_SUCCESS(\\.crc)?)|\\.rddsh-(journal|saving-.*)"))
  private def refusal: String = {
    val folders = files(target).map(_.getParent).distinct.count(_.depth > target.depth)
    val cure =
      if (fs.getFileStatus(target).isFile) ", or overwrite = true to replace the file"
      else if (folders == 0) s"; overwrite = true would delete its ${parts(target).size} files"
      else s""", or mode = "overwritePartitions" to replace only the folders that get rows; overwrite = true would delete its $folders folders"""
    s"""${to.path} already exists; pass mode = "append" to add these rows$cure"""
  }
  private def checkTarget(): Unit = if (fs.exists(target)) {
    if (!to.replacesAll && !to.keepsRows) sys.error(refusal)
    val tables = pathAndAncestors(target).take(1 + target.depth - tableRoot(target).depth)
    def isJobOutput = contents(target).isEmpty || tables.exists(table => fs.exists(new Path(table, "_SUCCESS"))) && hasOnlyParts(target)
    if (fs.getFileStatus(target).isFile != isOneFile || !isOneFile && to.replacesAll && !isJobOutput)
      sys.error(s"${to.path} is not what such a job saves, so it is left as it is")
  }
  private def sample = tableSample(sc, fs, target, to, format)
  private def parquetSchema(files: Seq[Path]) =
    StructType(sqlSession(sc).read.option("mergeSchema", true).parquet(files.map(file => pathOfFiles(Seq(file))): _*).schema.filterNot(field => to.folders.contains(field.name)))
  /** The types that Parquet is written with, which a table that the rows join decides. */
  def fitted(schema: StructType): StructType = (if (to.keepsRows) sample else Nil) match {
    case Seq() => schema
    case table =>
      val stored = fittedType(to.path, StructType(schema.filterNot(field => to.folders.contains(field.name))), parquetSchema(table), "")
      StructType(schema.map(field => stored.asInstanceOf[StructType].find(_.name == field.name).getOrElse(field)))
  }
  private def checkFits(): Unit = (sample, parts(folder)) match {
    case (Seq(), _) | (_, Seq()) => ()
    case (table, fresh) if format == "parquet" =>
      val own = parquetSchema(fresh.take(1))
      if (fittedType(to.path, own, parquetSchema(table), "") != own) misfit(to.path, "another save has given it other types meanwhile")
    case (table, fresh) => if (format != "text") {
      val separator = Option.when(format == "csv")(if (isOneFile && to.extension == "tsv") '\t' else ',')
      val own = textColumns(fs, if (isOneFile) Seq(fresh) else fresh.take(32).map(Seq(_)), separator)
      checkTextFits(to.path, own, textColumns(fs, table.map(Seq(_)), separator), separator.nonEmpty)
    }
  }
  /** False if another save has taken the place, where Hadoop would replace a file or move into a folder. */
  private def putInNewPlace(staged: Path): Boolean =
    if (isLocal) Try(java.nio.file.Files.move(java.nio.file.Path.of(staged.toUri), java.nio.file.Path.of(target.toUri))).fold(
      error => if (fs.exists(target)) false else throw error, _ => true)
    else !fs.exists(target) && fs.rename(staged, target) && (isOneFile || !Some(new Path(target, staged.getName)).filter(fs.exists).exists(fs.rename(_, staged)))
  private def replace(staged: Path): Unit =
    if (isLocal && isOneFile) moveFile(fs, staged, target)
    else {
      moveFile(fs, target, old)
      try if (!putInNewPlace(staged)) sys.error(s"${to.path} already exists")
      finally if (!fs.exists(target)) moveFile(fs, old, target)
    }
  /** Joins the parts, after the rows that the file has if they are to stay. */
  private def join(): Unit = {
    val hasRows = to.keepsRows && fs.exists(target) && fs.getFileStatus(target).getLen > 0
    if (hasRows) checkFits()
    if (hasRows && format == "parquet") {
      val both = (target +: parts(folder)).map(file => sqlSession(sc).read.parquet(pathOfFiles(Seq(file)))).reduce(_ unionByName _)
      both.coalesce(1).write.parquet(new Path(staging, "both").toString)
      moveFile(fs, parts(new Path(staging, "both")).head, joined)
    } else closing(extensionOf(to.path) match {
      case "gz" => new java.util.zip.GZIPOutputStream(fs.create(joined))
      case "zst" => new com.github.luben.zstd.ZstdOutputStream(fs.create(joined)).setChecksum(true)
      case _ => fs.create(joined)
    }) { out =>
      if (hasRows) closing(openJoined(fs, Seq(target))) { in =>
        val chunks = Iterator.continually(in.readNBytes(1 << 16)).takeWhile(_.nonEmpty).tapEach(out.write(_))
        if (chunks.foldLeft('\n'.toByte)((_, chunk) => chunk.last) != '\n') out.write('\n'.toInt)
      }
      closing(openJoined(fs, parts(folder))) { in =>
        if (hasRows) in.readNBytes(header.getBytes("UTF-8").length)
        in.transferTo(out)
      }
    }
  }
  private def commitFile(): Unit = {
    join()
    if (!putInNewPlace(joined)) { checkTarget(); replace(joined) }
  }
  private def commitFolder(): Unit = if (!putInNewPlace(folder)) {
    checkTarget()
    val root = tableRoot(target)
    withJournal(fs, root) { note =>
      if (to.replacesAll) replace(folder)
      else {
        checkFits()
        val change = TableChange(id, between(root, target), to.replacesFolders, parts(folder).map(part => between(folder, part.getParent)).distinct)
        for (name <- change.folders; place = new Path(s"$target/$name") if change.replaces && fs.exists(place) && !hasOnlyParts(place))
          sys.error(s"$place is not a folder that a job saved, so it will not be replaced")
        note(Some(change))
        isHalfDone = true
        val moved = Try(change.carryOut(fs, root))
        if (moved.isFailure) change.takeBack(fs, root)
        note(None)
        isHalfDone = false
        moved.get
        Try(fs.create(new Path(target, "_SUCCESS")).close())
      }
    }
  }
  def run(write: String => Unit): Unit = {
    checkTarget()
    try {
      write(folder.toString)
      files(folder).filter(_.getName.endsWith(".crc")).foreach(fs.delete(_, false))
      val (prefix, suffix) = (if (to.keepsRows) s"part-$id-" else "part-", if (Set("csv", "json")(format)) s".$format" else "")
      for (part <- parts(folder); name = prefix + part.getName.stripPrefix("part-") + suffix if !isOneFile && name != part.getName)
        moveFile(fs, part, new Path(part.getParent, name))
      if (org.apache.hadoop.util.ShutdownHookManager.get.isShutdownInProgress) sys.error("the save was interrupted")
      if (!isOneFile) commitFolder()
      else if (isLocal && to.keepsRows) whileLocked(new Path(target.getParent, s".${target.getName}.rddsh-lock"))(_ => commitFile())
      else commitFile()
    } finally if (!isHalfDone && (fs.exists(target) || !fs.exists(old))) fs.delete(staging, true)
  }
}

/** Each line comes after its `name=value` folders. It is never compressed by the cluster's own default. */
def saveLines(lines: RDD[(String, String)], to: Output, format: String, isOneFile: Boolean, header: String = ""): Unit =
  if (to.path == "-") lines.values.toLocalIterator.foreach(to.print)
  else new Saving(lines.sparkContext, to, format, isOneFile, header).run { folder =>
    val conf = new JobConf(lines.sparkContext.hadoopConfiguration)
    conf.setBoolean("mapreduce.output.fileoutputformat.compress", false)
    if (to.folders.nonEmpty) lines.saveAsHadoopFile(folder, classOf[String], classOf[String], classOf[FolderedLines], conf)
    else lines.map(line => (NullWritable.get, new Text(line._2)))
      .saveAsHadoopFile(folder, classOf[NullWritable], classOf[Text], classOf[TextOutputFormat[NullWritable, Text]], conf)
  }

def saveAsTextFile[T](rdd: RDD[T], to: Output, kind: Kind = Kind()): Unit =
  saveLines(rdd.map(row => ("", showAs(row, kind))), to, "text", to.isOneFile("txt"))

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
    case number: Number if isFinite(number.doubleValue) => cellText(number, kind)
    case map: Map[_, _] if mapsAsPairs => array(map.iterator.map(inner(_, kind)))
    case map: Map[_, _] => entries(map.keysIterator.map(nameOf), map.valuesIterator.map(inner(_, kind(1))))
    case items: Iterable[_] => array(items.iterator.map(inner(_, kind(0))))
    case row: Record => entries(row.fieldNames.iterator.map(quote), fields(row))
    case tuple: Product if tuplesAsObjects => entries(Iterator.from(1).map(n => quote(s"_$n")), fields(tuple))
    case tuple: Product => array(fields(tuple))
    case other => quote(cellText(other, kind))
  }
}

def saveAsJson[T](rdd: RDD[T], to: Output, columns: Seq[String], kind: Kind = Kind()): Unit = {
  val kept = columns.diff(to.folders).map(name => (toJson(name, true) + ":", kind(columns.indexOf(name))))
  val lines = rdd.map(takingFolders(columns, to.folders)).mapValues { cells =>
    kept.zip(cells).map { case ((label, its), cell) => label + toJson(cell, true, its) }.mkString("{", ",", "}")
  }
  saveLines(lines, to, "json", to.isOneFile("json", "jsonl", "ndjson"))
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
  saveLines(lines, to, "csv", isOneFile, header + "\n")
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
  case (n: Long, _: DecimalType) => sqlValue(BigDecimal(n), sqlType)
  case (number: Number, DoubleType) => number.doubleValue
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
  val saving = new Saving(rdd.sparkContext, to, "parquet", isOneFile)
  val stored = saving.fitted(schema)
  val rows = rdd.map(row => sqlRow(cellsOf(row.tap(checkFolders), stored.size), stored))
  val table = sqlSession(rdd.sparkContext).createDataFrame(rows, stored)
  val writer = (if (isOneFile) table.coalesce(1) else table).write.partitionBy(to.folders: _*)
  saving.run(writer.parquet(_))
}
