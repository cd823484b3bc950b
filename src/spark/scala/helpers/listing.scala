/** Hadoop's name for `s3://` is `s3a://`. */
def hadoopPath(path: String): String =
  if (path.matches("(?is)https?://.*")) sys.error("Spark cannot read from or save to a web server")
  else path.replaceFirst("(?i)^s3:(?=//)", "s3a:")

/** Cuts a path at the commas that are outside a glob's braces. */
def pathParts(path: String): Vector[String] = {
  val depths = path.scanLeft(0)((depth, c) => if (c == '{') depth + 1 else if (c == '}') depth - 1 else depth)
  val cuts = -1 +: path.indices.filter(at => path(at) == ',' && depths(at) <= 0).toVector :+ path.length
  cuts.lazyZip(cuts.tail).map((before, end) => hadoopPath(path.substring(before + 1, end)))
}

/** A path that means just these files. */
def pathOfFiles(files: Seq[Path]): String =
  files.map(_.toString.replaceAll("""[\\*?\[\]{}^]""", """\\$0""").replace(',', '?')).mkString(",")

def percentDecoded(text: String): String =
  java.net.URLDecoder.decode(text.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), "UTF-8")

def pathAndAncestors(path: Path): Iterator[Path] = Iterator.iterate(path)(_.getParent).takeWhile(_ != null)

def isNameAndValue(folder: Path): Boolean = folder.getName.matches("(?s)[^.=][^=]*=.*")

/** What a file is by its first bytes, if that is a known format and not text. */
def binaryFormat(fs: FileSystem, file: Path): Option[String] = {
  val magic = new String(closing(fs.open(file))(_.readNBytes(64)), "ISO-8859-1")
  def has(mark: String, extension: String) =
    magic.startsWith(mark) && (file.getName.endsWith(extension) || magic.exists(c => c < ' ' && !c.isWhitespace))
  val isWorkbook = file.getName.endsWith(".xlsx") || Seq("[Content_Types]", "_rels/", "docProps/", "xl/").exists(magic.startsWith(_, 30))
  if (has("PAR1", ".parquet")) Some("a Parquet file")
  else if (has("ORC", ".orc")) Some("an ORC file")
  else Seq(
    "Obj\u0001" -> "an Avro file", "ARROW1\u0000" -> "an Arrow (Feather) file", "SEQ\u0006" -> "a Hadoop SequenceFile",
    "SQLite format 3\u0000" -> "an SQLite database", "\u00d0\u00cf\u0011\u00e0" -> "an Excel workbook (xls) or another Office file",
    "PK\u0003\u0004" -> (if (isWorkbook) "an Excel workbook (xlsx)" else "a zip archive")
  ).collectFirst { case (mark, format) if magic.startsWith(mark) => format }
}

/** The format of the table that `root` is, and the folder that holds its log. */
def tableFormat(fs: FileSystem, root: Path): Option[(String, String)] = {
  def entries(log: String) = Try(fs.listStatus(new Path(root, log)).map(_.getPath.getName)).toOption
  val hasVersions = entries("metadata").exists(_.exists(_.matches("""v?\d+(-.*)?(\.gz)?\.metadata\.json(\.gz)?""")))
  if (hasVersions) Some(("an Iceberg", "metadata"))
  else Seq("a Delta" -> "_delta_log", "a Hudi" -> ".hoodie").find(format => Try(fs.getFileStatus(new Path(root, format._2)).isDirectory).getOrElse(false))
}

/** The files that a stream has committed to `root`, each as the places where it may be if the folder has moved. */
def committedFiles(fs: FileSystem, root: Path): Vector[Seq[Path]] = {
  val (log, mapper) = (new Path(root, "_spark_metadata"), new ObjectMapper)
  val names = fs.listStatus(log).map(_.getPath.getName).filter(_.matches("""\d+(\.compact)?""")).toSet
  def number(name: String) = name.stripSuffix(".compact").toLong
  val first = names.filter(_.endsWith(".compact")).map(number).maxOption.getOrElse(0L)
  val entries = (first to names.map(number).maxOption.getOrElse(-1L)).flatMap { batch =>
    val name = Seq(s"$batch.compact", s"$batch").find(names).getOrElse(sys.error(s"$log lacks batch $batch, so the stream's files are not known"))
    val lines = new String(closing(fs.open(new Path(log, name)))(_.readAllBytes()), "UTF-8").linesIterator.toVector
    Try { require(lines.head == "v1"); lines.tail.map(line => mapper.readTree(line)) }
      .getOrElse(sys.error(s"$log/$name is damaged, so the stream's files are not known"))
  }
  val (deleted, added) = entries.partition(_.path("action").asText == "delete")
  added.map(_.path("path").asText).distinct.diff(deleted.map(_.path("path").asText)).toVector.map { uri =>
    val steps = percentDecoded(uri).split('/')
    (0 to steps.init.reverse.takeWhile(_.contains('=')).length).map(depth => new Path(s"$root/${steps.takeRight(depth + 1).mkString("/")}"))
  }
}

/**
 * The files of data that a path means, each with the number of `name=value` folders down to it. It refuses the
 * folders of table formats, which hold dead rows too, and leaves out what copies and streams have not finished.
 */
final class DataFiles(sc: SparkContext, path: String) {
  private val tables = collection.mutable.Map.empty[Path, Option[(String, String)]]
  private val sinks = collection.mutable.Map.empty[Path, Option[Set[Path]]]
  private var hasLeftovers = false
  private def fs(file: Path) = file.getFileSystem(sc.hadoopConfiguration)
  private def local(file: Path) = Option.when(fs(file).isInstanceOf[LocalFileSystem])(new java.io.File(file.toUri.getPath))
  private def canonical(folder: Path) = local(folder).fold(folder)(file => new Path("file", null, file.getCanonicalPath))
  private def isGlob(text: String) = text.exists("*?[{".contains(_))
  private def matching(glob: Path) = Option(fs(glob).globStatus(glob)).toVector.flatten
  private def isHidden(folder: Path) = folder.getName.startsWith(".") || folder.getName.startsWith("_") && !isNameAndValue(folder)
  private def leadsIntoHidden(glob: Path, found: Path) = pathAndAncestors(glob).zip(pathAndAncestors(found)).drop(1).exists {
    case (step, folder) => step.getName.matches("(?s)[*?\\[].*") && isHidden(folder)
  }
  private def checkOutsideTables(folder: Path): Unit =
    for (root <- pathAndAncestors(folder); (format, log) <- tables.getOrElseUpdate(root, tableFormat(fs(root), root)))
      if (!pathAndAncestors(folder).contains(new Path(root, log)))
        sys.error(s"$root is $format table, which cannot be read as plain files: its folder also holds rows that were deleted or replaced" +
          (if (log == "_delta_log") "; read it with delta(path)" else ""))
  private def isSink(folder: Path) = Try(fs(folder).exists(new Path(folder, "_spark_metadata"))).getOrElse(false)
  private def sink(folder: Path) = sinks.getOrElseUpdate(folder, Option.when(isSink(folder))(committedFiles(fs(folder), folder).flatten.toSet))
  private def isCommitted(file: Path): Boolean = {
    val folder = canonical(file.getParent)
    checkOutsideTables(folder)
    val roots = pathAndAncestors(folder).take(1 + pathAndAncestors(folder).takeWhile(isNameAndValue).size)
    roots.flatMap(sink).nextOption().forall(_(new Path(s"$folder/${file.getName}")))
  }
  private def within(entry: FileStatus, depth: Int): Seq[(Path, Int)] = {
    val (place, name) = (entry.getPath, entry.getPath.getName)
    if (isHidden(place) || name.startsWith("_") && entry.isFile) Nil
    else if (entry.isDirectory) inFolder(place, depth)
    else if (name.endsWith("._COPYING_") || name.endsWith("_$folder$")) { hasLeftovers = true; Nil }
    else Seq((place, depth)).filter(_ => isCommitted(place))
  }
  private def inFolder(folder: Path, depth: Int): Seq[(Path, Int)] = {
    val root = canonical(folder)
    checkOutsideTables(root)
    if (sink(root).nonEmpty) for (places <- committedFiles(fs(root), root) if !places.exists(fs(root).exists))
      sys.error(s"$root/_spark_metadata lists ${places.head.getName}, which is not there")
    fs(folder).listStatus(folder).sortBy(_.getPath.toString).toSeq.flatMap(entry => within(entry, if (entry.isDirectory) depth + 1 else depth))
  }
  private def named(file: Path): Seq[(Path, Int)] = {
    if ((file.getName.startsWith("part-") || binaryFormat(fs(file), file).nonEmpty) && !isCommitted(file))
      sys.error(s"$file is from a batch that its stream has not committed to _spark_metadata")
    Seq((file, 0))
  }
  val all: Vector[(Path, Int)] = pathParts(path).flatMap { part =>
    // Hadoop takes a local folder that may not be entered for an empty one.
    for (glob <- pathAndAncestors(new Path(part)).drop(1) if isGlob(glob.toString) && local(glob).nonEmpty)
      for (found <- Try(matching(glob)).getOrElse(Nil) if found.isDirectory && !local(found.getPath).get.canExecute)
        sys.error(s"cannot read ${found.getPath}: Permission denied")
    val (hidden, shown) = matching(new Path(part)).partition(found => leadsIntoHidden(new Path(part), found.getPath))
    hasLeftovers ||= hidden.nonEmpty
    shown.flatMap { found =>
      if (isGlob(part)) within(found, 0) else if (found.isDirectory) inFolder(found.getPath, 0) else named(found.getPath)
    }
  }
  /** The path to give Spark. Opening thousands of files would be slow, so only the first few are checked for their format. */
  def forSpark(expected: String): String = {
    for ((file, _) <- all.take(20); format <- binaryFormat(fs(file), file) if !format.contains(expected))
      sys.error(s"$file is $format, not $expected")
    if (!hasLeftovers && sinks.values.forall(_.isEmpty) || all.exists(_._2 > 0)) pathParts(path).mkString(",")
    else if (all.isEmpty) sys.error(s"there are no finished files in $path")
    else pathOfFiles(all.map(_._1))
  }
}

def textPath(sc: SparkContext, path: String): String = new DataFiles(sc, path).forSpark("text")

def parquetPath(sc: SparkContext, path: String): String = new DataFiles(sc, path).forSpark("Parquet")

def pathExists(sc: SparkContext, path: String): Boolean = path.nonEmpty && {
  val place = new Path(hadoopPath(path))
  val fs = place.getFileSystem(sc.hadoopConfiguration)
  fs.exists(place) || Option(fs.globStatus(place)).exists(_.exists(found => !found.getPath.getName.matches("(?s)[._].*")))
}
