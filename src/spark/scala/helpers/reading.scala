/** A JSON number with a fraction. It keeps all its digits, as it may be read as a Decimal. */
final class Fraction(override val toString: String, val doubleValue: Double) extends Number {
  def floatValue: Float = doubleValue.toFloat
  def longValue: Long = doubleValue.toLong
  def intValue: Int = doubleValue.toInt
}

val jsonNumbers = new SimpleModule().addDeserializer(classOf[Number], new JsonDeserializer[Number] {
  def deserialize(parser: JsonParser, context: DeserializationContext): Number =
    if (parser.isExpectedNumberIntToken) parser.getNumberValue else new Fraction(parser.getText, parser.getDoubleValue)
})

val jsonMapper = new ObjectMapper().registerModule(jsonNumbers).enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
  .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature)

val jsonValues = jsonMapper.readerFor(classOf[Object]).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)

/** How R, spreadsheets, databases and pandas write that there is no value. */
val missingWords = """(?i)NA|#?N/A|NULL|\\N|None|<NA>|NaT""".r

/** A time that can be nothing else: `10:00-11:00` is a range. */
val plainTime = """.{10}|(?!.{10} ..:..-).{13}:..(:[0-5].[.,\d]*)?([Zz]|(\+(0.|1[0-4])|-(0.|1[0-2]))(:?\d\d)?)?(\[.*)?""".r

val groupedDigits = """-?[1-9](?:\d{0,2}([,.'’ \xa0\x{2009}\x{202f}])(?:\d{3}\1)*|\d?(,)(?:\d\d,)+)\d{3}""".r

/** A number as Java writes it, from one whose fraction follows `point` and whose digits may be in groups. */
def plainNumber(text: String, point: Char): Option[String] = {
  val (whole, fraction) = text.replace('−', '-').span(_ != point)
  val digits = if (whole.length > 4 && groupedDigits.matches(whole)) whole.filter(c => c.isDigit || c == '-') else whole
  val word = text.stripPrefix("+").stripPrefix("-")
  if (Seq("nan", "NaN", "NAN").contains(word)) Some("NaN")
  else if (Seq("inf", "Inf", "INF", "infinity", "Infinity").contains(word)) Some(text.takeWhile(_ == '-') + "Infinity")
  else Option.unless(digits.contains('.'))(digits + fraction.replace(point, '.')).filter(_.toDoubleOption.nonEmpty)
}

/** Whether it is a number with either decimal mark, and no code such as 007. */
def isNumber(text: String): Boolean = Seq('.', ',').flatMap(plainNumber(text, _)).exists(_.matches("(?!-?0\\d|\\+).*[^dDfF]"))

final class LostDigits(message: String) extends RuntimeException(message)

/** A value from a file, read as the type that the program expects, or an error that says where it is. */
final class Cell(val value: Any, file: String, column: String = "", isParquet: Boolean = false, isStrict: Boolean = false) {
  private lazy val text: String = value.toString.trim
  private def as[T](kind: String)(read: => T): T =
    try read catch { case NonFatal(_) => sys.error(s"$file, column $column: ${inQuotes(text.take(60))} is not $kind") }
  private def inner(part: Any, name: String): Option[Cell] = Option(part).map(new Cell(_, file, name, isParquet, isStrict))
  /** In `parseJson`, a number is never text, nor text a number. */
  private def expect(isText: Boolean): Unit = require(!isStrict || value.isInstanceOf[String] == isText)
  /** Digits after a 0 or a + are a code, which would not survive as a number. */
  def uncoded: Cell = as("a number") {
    val digits = text.stripPrefix("-")
    require(digits.head != '+' && !(digits.head == '0' && digits.length > 1 && digits(1).isDigit))
    this
  }
  def long: Long = as("an Int") { expect(isText = false); text.toLong }
  def double: Double = value match {
    case number: Number => number.doubleValue
    case _ => as("a Double") { expect(isText = false); require(!"dDfF".contains(text.last)); text.toDouble }
  }
  /** In a column whose sample had so many `places` throughout, a longer number is an amount that must not be rounded. */
  def unrounded(places: Int): Double = double.tap { near =>
    val isAmount = text.length > 15 && text.matches(s"-?\\d*\\.\\d{$places}")
    if (isAmount && BigDecimal(text) != BigDecimal(near.toString)) tooLong("a Double", s"Decimal(38, $places)")
  }
  def float: Float = as("a Float")(double.toFloat.tap(near => require(isFinite(near) || !isFinite(double))))
  def bigDecimal: BigDecimal = as("a Decimal") { expect(isText = false); decimal(text) }
  def amount(precision: Int, scale: Int): BigDecimal = as(s"a Decimal($precision, $scale)")(inColumn(bigDecimal, precision, scale).get)
  /** The same number as Java writes it. Unless it `isSure` of the decimal mark, it may have the other. */
  def number(point: Char, isSure: Boolean): Cell = {
    val other = if (point == '.') ',' else '.'
    val readings = (if (isSure || !text.contains(other)) Seq(point) else Seq(point, other)).flatMap(plainNumber(text, _))
    if (readings.size > 1) sys.error(s"$file, column $column: ${inQuotes(text)} may be ${readings.mkString(" or ")}; pass decimal")
    readings.headOption.fold(as[Cell]("a number")(sys.error(text)))(new Cell(_, file, column))
  }
  def isMissing: Boolean = value.isInstanceOf[String] && missingWords.matches(text)
  def boolean: Boolean = as("a Boolean") { expect(isText = false); text.toBoolean }
  def date: LocalDate = as("a Date")(LocalDate.parse(text))
  private def time: Instant = value match {
    case moment: Instant => moment
    case clock: LocalDateTime => clock.toInstant(UTC)
    // Spark gives a Parquet time of nanoseconds as their count.
    case nanos: Long if isParquet => Instant.EPOCH.plusNanos(nanos)
    case _ => as("a Timestamp")(readNanos(text.replace(',', '.'), "").get)
  }
  def nanoTimestamp: Instant =
    if (value.isInstanceOf[Instant]) sys.error(s"$file, column $column: Spark would cut off the nanoseconds of these INT96 times") else time
  def timestamp: Instant = time.pipe { all =>
    if (all.getNano % 1000 == 0) all else tooLong("a Timestamp", "Timestamp(9)")
  }
  private def tooLong(kind: String, wider: String): Nothing =
    throw new LostDigits(s"$file, column $column: $text has more digits than $kind holds; name it in types as ${inQuotes(wider)}")
  def onlyATime: Cell = as("a Timestamp") { require(plainTime.matches(text)); this }
  def timeOfDay(unit: ChronoUnit): String = long * unit.getDuration.toNanos match {
    case 86400000000000L => "24:00:00"
    case nanos => as("a time of day")(DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(nanos)))
  }
  def uuid: String = ByteBuffer.wrap(value.asInstanceOf[Array[Byte]]).pipe(bytes => new UUID(bytes.getLong, bytes.getLong).toString)
  /** Text, where the start of the input had no value. */
  def assumedString: String = if (value.isInstanceOf[Number] || value.isInstanceOf[Boolean]) tooLate else string
  def tooLate: Nothing = sys.error(s"$file, column $column: $text comes too late to give the column its type; pass types")
  def string: String = value.tap(_ => expect(isText = true)) match {
    case bytes: Array[Byte] => java.util.HexFormat.of.formatHex(bytes)
    case _: java.util.Map[_, _] | _: java.util.List[_] => jsonMapper.writeValueAsString(value)
    case decimal: java.math.BigDecimal => decimal.toPlainString
    case text: String if text.exists(_.isSurrogate) => text.replaceAll("\\p{Cs}", "\uFFFD")
    case other => other.toString
  }
  def items: Seq[Option[Cell]] = as("a list")(value.asInstanceOf[java.util.List[Any]].asScala.toVector.map(inner(_, column)))
  private def fields = as("an object")(value.asInstanceOf[java.util.Map[Any, Any]])
  def entries: Seq[(Cell, Option[Cell])] = fields.asScala.toVector.map { case (k, v) => (inner(k, column).get, inner(v, column)) }
  def apply(name: String): Option[Cell] = inner(fields.get(name), name)
  def unlessMissing(name: String): Option[Cell] = apply(name).filterNot(_.isMissing)
  /** Refuses a field that the start of the input did not have, and that would otherwise be dropped. */
  def only(names: String*): Cell = {
    fields.forEach((name, field) => if (field != null && !names.contains(name)) sys.error(s"$file: the field $name is new"))
    this
  }
}

/** Gives `read` the name of a split's file, whether the split is its first, and its lines with their ends. */
def readLines[T: ClassTag](sc: SparkContext, path: String, minPartitions: Int, leastSplit: Long, charset: String)(
    read: (String, Boolean, Iterator[String]) => Iterator[T]): RDD[T] = {
  val conf = new JobConf(sc.hadoopConfiguration)
  FileInputFormat.setInputPaths(conf, path)
  conf.setLong("mapreduce.input.fileinputformat.split.minsize", leastSplit)
  // Lines of UTF-16 cannot be found byte by byte, so such a file is one record.
  conf.set("textinputformat.record.delimiter", if (charset.startsWith("UTF-16")) UUID.randomUUID.toString else "\n")
  // Splits of at most 32 MiB, in a multiple of `minPartitions`.
  val bytes = new TextInputFormat().tap(_.configure(conf)).getSplits(conf, 1).map(_.getLength).sum
  val splits = math.ceil(bytes.max(1) / (32.0 * 1024 * 1024 * minPartitions)).toInt * minPartitions
  val records = sc.hadoopRDD(conf, classOf[UnchangedText], classOf[LongWritable], classOf[Text], splits).setName(path)
  records.asInstanceOf[HadoopRDD[LongWritable, Text]].mapPartitionsWithInputSplit { (part, rows) =>
    val (slice, decoder) = (part.asInstanceOf[FileSplit], Charset.forName(charset).newDecoder)
    val file = slice.getPath.toString
    read(file, slice.getStart == 0, rows.flatMap { case (at, line) =>
      val text = Try(decoder.decode(ByteBuffer.wrap(line.getBytes, 0, line.getLength)).toString)
        .getOrElse(sys.error(s"$file, byte $at: this line is not valid $charset"))
      ((if (at.get == 0) text.stripPrefix("\uFEFF") else text) + "\n").linesWithSeparators
    })
  }.setName(path)
}

/** A record that could not be read: its file, line, reason and text. */
final case class Rejected(file: String, line: Long, reason: String, text: String)

val rejected = new java.util.WeakHashMap[RDD[_], RDD[Rejected]]

/** The good rows. A task that skips any tells `note` how many, and the first one's file, line and reason. */
def skipping[T: ClassTag](all: RDD[Either[Rejected, T]])(note: (Long, String, Long, String) => Unit): RDD[T] =
  all.mapPartitions { rows =>
    var (count, first) = (0L, Option.empty[Rejected])
    TaskContext.get().addTaskCompletionListener[Unit](_ => first.foreach(bad => note(count, bad.file, bad.line, bad.reason)))
    rows.tapEach(_.left.foreach { bad => count += 1; first = first.orElse(Some(bad)) }).flatMap(_.toOption)
  }.tap(rejected.put(_, all.flatMap(_.left.toOption)))

def warnOfSkipped(rows: Long, file: String, line: Long, reason: String): Unit =
  System.err.println(s"skipped $rows bad rows, the first at $file, line $line: $reason")

def rejects[T: ClassTag](rdd: RDD[_])(toRow: (String, Long, String, String) => T): RDD[T] =
  Option(rejected.get(rdd)).getOrElse(sys.error("only the RDD of a reader that skips bad rows has rejects"))
    .map(bad => toRow(bad.file, bad.line, bad.reason, bad.text))

def attempt[T](file: String, line: Long, text: String)(read: => T): Either[Rejected, T] = Try(read).toEither.left.map { error =>
  Rejected(file.stripPrefix("file:"), line, String.valueOf(error.getMessage).stripPrefix(file).dropWhile(",: ".contains(_)), text.stripLineEnd)
}

/** Numbers lines from 1, and can take some back. */
final class NumberedLines(lines: Iterator[String]) extends Iterator[String] {
  private var returned = List.empty[String]
  var (count, taken) = (0L, Vector.empty[String])
  def hasNext: Boolean = returned.nonEmpty || lines.hasNext
  def next(): String = {
    taken :+= returned.headOption.getOrElse(lines.next())
    returned = returned.drop(1)
    count += 1
    taken.last
  }
  def keepOnlyFirst(): Unit = {
    returned = taken.tail.toList ++ returned
    count -= taken.size - 1
    taken = taken.take(1)
  }
}

/** A file's header, how many cells its rows have, and which of them each column is. */
final case class CsvLayout(header: Seq[String], width: Int, cells: Seq[Option[Int]])

/** How a CSV file was saved. */
final case class Csv(
    columns: Seq[String],
    hasHeader: Boolean = true,
    namesInFile: Seq[String] = Nil,
    layouts: Seq[CsvLayout] = Nil,
    separator: Char = ',',
    quote: Option[Char] = Some('"'),
    escape: Option[Char] = None,
    charset: String = "UTF-8",
    skipLines: Int = 0,
    titleRows: Int = 0,
    nulls: Seq[String] = Nil,
    isRagged: Boolean = false,
    isPadded: Boolean = false,
    quotesMarkText: Boolean = false,
    trustsQuotes: Boolean = false,
    quotesOften: Boolean = false,
    typed: Set[Int] = Set.empty,
    leastSplit: Long = 1) {
  def usual: CsvLayout = layouts.headOption.getOrElse(
    CsvLayout(if (namesInFile.isEmpty) columns else namesInFile, columns.size, columns.indices.map(Some(_))))
}

/** Whether the text of one record is more likely rows between two quotes that are only text. */
def swallowsRows(text: String, csv: Csv, layout: CsvLayout): Boolean = {
  val rows = text.split("[\r\n]+").toSeq.map(_.split(Pattern.quote(csv.separator.toString), -1))
  val typed = csv.typed.flatMap(layout.cells(_))
  def mayBeValue(cell: String) = cell.matches("[-+.,:' eETZ\\d]*|(?i:true|false|nan)") || missingWords.matches(cell)
  if (csv.trustsQuotes || layout.width < 2) false
  else if (!csv.quotesOften && csv.separator == '\t') text.count(_ == '\t') >= 2 * (layout.width - 1)
  else if (rows.exists(_.length != layout.width)) false
  else if (typed.isEmpty) !csv.quotesOften && rows.size > 2
  else rows.forall(row => typed.forall(at => mayBeValue(row(at).strip)))
}

/** A cell as it was written. Two quotes and a space are no value, in a row that is not blank. */
final case class RawCell(text: String, isQuoted: Boolean = false, isNothing: Boolean = false)

/** The cells of each record. Quotes count only if they enclose a whole cell. */
def csvRecords(file: String, lines: Iterator[String], csv: Csv, layout: Option[CsvLayout]): Iterator[Seq[RawCell]] = lines.map { first =>
  val (text, cells) = (new StringBuilder(first), Vector.newBuilder[RawCell])
  def endsCell(at: Int) = text(at) == csv.separator || text(at) == '\n' || text(at) == '\r'
  def afterSpaces(from: Int) = if (csv.separator == ' ') from else Iterator.from(from).find(text(_) != ' ').get
  def isQuote(at: Int) = csv.quote.contains(text(at))
  def isEscape(at: Int) = csv.escape.contains(text(at))
  def isPair(at: Int) = isQuote(at) && isQuote(at + 1) || isEscape(at) && (isQuote(at + 1) || isEscape(at + 1))
  def quoted(start: Int, open: Int): Option[(RawCell, Int)] = {
    var (at, inside) = (open + 1, new StringBuilder)
    while (isPair(at) || !isQuote(at)) {
      if (isPair(at)) at += 1
      inside += text(at)
      at += 1
      if (at == text.length) text ++= lines.nextOption().getOrElse(sys.error(
        s"$file: a quote is still open where a partition ends; if cells hold line ends, pass minPartitions = 1"))
    }
    val end = afterSpaces(at + 1)
    val isNothing = open == start && inside.isEmpty && end == at + 2
    if (!endsCell(end) && ((open to at).exists(endsCell) || csv.escape.isEmpty && text(at - 1) == '\\'))
      sys.error(s"""$file: a quote closes in the middle of a cell; pass escape, or quote = ${inQuotes("")}""")
    Option.when(endsCell(end))((RawCell(inside.result(), !isNothing, isNothing), end))
  }
  var start = 0
  while (start == 0 || text(start - 1) == csv.separator) {
    val open = afterSpaces(start)
    val (cell, end) = Option.when(isQuote(open))(quoted(start, open)).flatten.getOrElse {
      val end = Iterator.from(start).find(endsCell).get
      (RawCell(text.substring(start, end)), end)
    }
    cells += cell
    start = end + 1
  }
  if (text.length > first.length && layout.exists(swallowsRows(text.result(), csv, _)))
    sys.error(s"""$file: the lines between two quotes look like rows; pass quote = "" if quotes are only text""")
  cells.result()
}

def usedCells(cells: Seq[RawCell], csv: Csv): Int =
  cells.lastIndexWhere(cell => !cell.text.isBlank || csv.quotesMarkText && (cell.isQuoted || cell.isNothing)) + 1

/** Takes what comes before the first row. */
def takeHeader(file: String, lines: Iterator[String], csv: Csv): CsvLayout = {
  (1 to csv.skipLines).foreach(_ => lines.nextOption())
  def record() = csvRecords(file, lines, csv, None).find(usedCells(_, csv) > 0)
  (1 to csv.titleRows).foreach(_ => record())
  Option.when(csv.hasHeader)(record()).flatten.fold(csv.usual) { cells =>
    val names = cells.map(_.text.strip.stripPrefix("\"").stripSuffix("\"")).reverse.dropWhile(_.isEmpty).reverse
    (csv.usual +: csv.layouts).find(_.header == names).getOrElse(
      sys.error(s"$file has the header ${names.mkString(", ")}, not ${csv.usual.header.mkString(", ")}"))
  }
}

def csvCells(file: String, cells: Seq[RawCell], csv: Csv, layout: CsvLayout): Cells = {
  if (!csv.isRagged && (cells.size < layout.width || usedCells(cells, csv) > layout.width))
    sys.error(s"$file: a row has ${cells.size} cells, and the others have ${layout.width}; pass ragged = true")
  val raws = layout.cells.map(_.flatMap(cells.lift).getOrElse(RawCell("")))
  new Cells(raws(_).isQuoted && csv.quotesMarkText, csv.columns.lazyZip(raws).map { (name, raw) =>
    val text = if (csv.isPadded && !raw.isQuoted) raw.text.strip else raw.text
    val isText = raw.isQuoted && csv.quotesMarkText
    Option.when(isText || text.nonEmpty && !csv.nulls.contains(text.strip))(new Cell(text, file, name))
  })
}

def readCsv[T: ClassTag](sc: SparkContext, path: String, csv: Csv, minPartitions: Int)(
    toRow: Cells => T): RDD[T] =
  readLines(sc, path, minPartitions, csv.leastSplit, csv.charset) { (file, isFirst, lines) =>
    val layout = if (isFirst) takeHeader(file, lines, csv) else csv.usual
    csvRecords(file, lines, csv, Some(layout)).filter(usedCells(_, csv) > 0).map(cells => toRow(csvCells(file, cells, csv, layout)))
  }

/** One task reads each file, so that it knows each row's line. */
def siftCsv[T](sc: SparkContext, path: String, csv: Csv)(toRow: Cells => T): RDD[Either[Rejected, T]] =
  readLines(sc, path, 1, Long.MaxValue, csv.charset) { (file, _, text) =>
    val lines = new NumberedLines(text)
    val layout = takeHeader(file, lines, csv)
    Iterator.continually(lines).takeWhile(_.hasNext).flatMap { _ =>
      val line = lines.count + 1
      lines.taken = Vector.empty
      val cells = Try(csvRecords(file, lines, csv, Some(layout)).next())
      // A quote that is never closed must not take the good lines after it.
      if (cells.isFailure) lines.keepOnlyFirst()
      Option.unless(cells.toOption.exists(usedCells(_, csv) == 0))(
        attempt(file, line, lines.taken.mkString)(toRow(csvCells(file, cells.get, csv, layout))))
    }
  }

def siftJson[T](sc: SparkContext, path: String)(toRow: Cell => T): RDD[Either[Rejected, T]] =
  readLines(sc, path, 1, Long.MaxValue, "UTF-8") { (file, _, lines) =>
    lines.zip(Iterator.iterate(1L)(_ + 1)).flatMap { case (text, line) =>
      attempt(file, line, text)(jsonOnLine(text).map(value => toRow(new Cell(value, file))))
        .fold(bad => Seq(Left(bad)), _.map(Right(_)))
    }
  }

/** A line may have several objects, run together. */
def jsonOnLine(line: String): Vector[Object] =
  closing(jsonValues.createParser(line))(jsonValues.readValues[Object](_).asScala.toVector)

/** A row of a CSV file. A cell of spaces or such as `NA` has no value, unless it is read as text. */
final class Cells(isMarkedText: Int => Boolean, all: Seq[Option[Cell]]) {
  private def filled(column: Int) = all(column).filterNot(cell => cell.string.isBlank || cell.isMissing)
  def apply(column: Int): Option[Cell] = filled(column).filterNot(_.string.strip.equalsIgnoreCase("nan"))
  def number(column: Int, point: Char = '.', isSure: Boolean = true): Option[Cell] = filled(column).map(_.number(point, isSure))
  def text(column: Int): Option[String] = all(column).map(_.string)
  /** Text, where the start of the input had no value. */
  def assumedText(column: Int): Option[String] = all(column).map { cell =>
    if (!isMarkedText(column) && (isNumber(cell.string.strip) || Try(cell.boolean).orElse(Try(cell.onlyATime.nanoTimestamp)).isSuccess)) cell.tooLate
    cell.string
  }
}

/** An object a line; or else objects laid out freely, perhaps in one array, with a task for each file. */
def readJson[T: ClassTag](sc: SparkContext, path: String, hasLines: Boolean, minPartitions: Int)(toRow: Cell => T): RDD[T] =
  readLines(sc, path, minPartitions, if (hasLines) 1 else Long.MaxValue, "UTF-8") { (file, _, lines) =>
    val objects =
      if (hasLines) lines.flatMap(jsonOnLine)
      else {
        val text = new SequenceInputStream(lines.map(line => new ByteArrayInputStream(line.getBytes("UTF-8"))).asJavaEnumeration)
        jsonValues.readValues[Object](text).asScala
      }
    objects.map(value => toRow(new Cell(value, file)))
  }

/** Spark's own API for Parquet and for Delta is the DataFrame's. */
def sqlBuilder(sc: SparkContext) = SparkSession.builder().master(sc.master)
  .config("spark.sql.datetime.java8API.enabled", true)
  .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
  .config("spark.sql.session.timeZone", "UTC")

def sqlSession(sc: SparkContext): SparkSession =
  sqlBuilder(sc).config("spark.sql.caseSensitive", true).config("spark.sql.legacy.parquet.nanosAsLong", true).getOrCreate()

/** A value of Spark SQL's, as a `Cell` takes it. */
def fromSql(value: Any): Any = value match {
  case row: Row => row.schema.fieldNames.zip(row.toSeq.map(fromSql)).toMap.asJava
  case items: collection.Seq[_] => items.map(fromSql).asJava
  case map: collection.Map[_, _] => map.map { case (k, v) => (fromSql(k), fromSql(v)) }.asJava
  case other => other
}

/** A misspelt one of the `columns` would be None in every row. */
def rowsOfTable[T: ClassTag](table: org.apache.spark.sql.DataFrame, path: String, columns: Seq[String])(toRow: Cell => T): RDD[T] = {
  for (name <- columns if !table.columns.contains(name))
    sys.error(s"$path has no column $name; its columns are ${table.columns.mkString(", ")}")
  table.rdd.map(row => toRow(new Cell(fromSql(row), path, isParquet = true)))
}

/** Spark finds no type for a UUID or a time of day, but with a `schema` it gives their bytes or their count. */
def readParquet[T: ClassTag](sc: SparkContext, path: String, schema: Option[StructType] = None, columns: Seq[String] = Nil)(
    toRow: Cell => T): RDD[T] = {
  val reader = sqlSession(sc).read.option("mergeSchema", true).option("parquet.page.verify-checksum.enabled", true)
  rowsOfTable(schema.fold(reader)(reader.schema(_)).parquet(pathParts(path): _*), path, columns)(toRow)
}

/** Delta is a package of its own, and needs a session that was made with its extension. */
def deltaSession(sc: SparkContext): SparkSession = {
  val extension = Try(Thread.currentThread.getContextClassLoader.loadClass("io.delta.sql.DeltaSparkSessionExtension")).getOrElse(sys.error(
    s"Spark lacks the package io.delta:delta-spark; pass --conf spark.jars.packages= with its release for Spark ${sc.version} and Scala ${scala.util.Properties.versionNumberString.take(4)}"))
  val catalog = "spark.sql.catalog.spark_catalog"
  val builder = sqlBuilder(sc).config(catalog, sc.getConf.get(catalog, "org.apache.spark.sql.delta.catalog.DeltaCatalog"))
  if (!sc.getConf.get("spark.sql.extensions", "").contains(extension.getName))
    builder.withExtensions(extension.getConstructor().newInstance().asInstanceOf[org.apache.spark.sql.SparkSessionExtensions => Unit])
  // Making a session also makes it the one that others get.
  val usual = sqlSession(sc)
  SparkSession.clearActiveSession()
  SparkSession.clearDefaultSession()
  builder.getOrCreate().tap { _ => SparkSession.setDefaultSession(usual); SparkSession.setActiveSession(usual) }
}

def readDelta[T: ClassTag](sc: SparkContext, path: String, version: Option[Long], columns: Seq[String])(toRow: Cell => T): RDD[T] = {
  val (session, folder) = (deltaSession(sc), new Path(hadoopPath(path)))
  val reader = version.foldLeft(session.read.format("delta"))(_.option("versionAsOf", _))
  rowsOfTable(reader.load(folder.getFileSystem(sc.hadoopConfiguration).makeQualified(folder).toString), path, columns)(toRow)
}
