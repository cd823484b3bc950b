/** The table that a folder is a partition of, or else itself. */
def tableRoot(folder: Path): Path = pathAndAncestors(folder).find(!isNameAndValue(_)).getOrElse(folder)

def moveFile(fs: FileSystem, from: Path, to: Path): Unit =
  if (!fs.mkdirs(to.getParent) || !fs.rename(from, to)) sys.error(s"cannot move $from to $to")

/** Runs `body` while no other save holds the file, which is then removed unless something is left written in it. */
def whileLocked(lock: Path)(body: java.nio.channels.FileChannel => Unit): Unit = {
  import java.nio.file.StandardOpenOption.{CREATE, READ, WRITE}
  val path = java.nio.file.Path.of(lock.toUri)
  def open() = java.nio.channels.FileChannel.open(path, CREATE, READ, WRITE, java.nio.file.LinkOption.NOFOLLOW_LINKS)
  var isDone = false
  while (!isDone) closing(open()) { held =>
    held.lock()
    // The one before may have removed it. Only a second lock on the very same file overlaps.
    closing(open()) { named =>
      isDone = Try(named.tryLock()).failed.toOption.exists(_.isInstanceOf[java.nio.channels.OverlappingFileLockException])
      if (isDone) try body(held) finally if (held.size == 0) java.nio.file.Files.deleteIfExists(path)
    }
  }
}

/** What the save `id` changes in a table: `folders` of the place that lies `within` it. */
final case class TableChange(id: String, within: String, replaces: Boolean, folders: Seq[String]) {
  private def below(top: Path, path: String) = if (path.isEmpty) top else new Path(s"$top/$path")
  private def staging(root: Path) = new Path(below(root, within).getParent, s".rddsh-saving-$id")
  private def held(root: Path, side: String, folder: String) = below(new Path(staging(root), side), folder)
  private def parts(fs: FileSystem, folder: Path) =
    if (fs.exists(folder)) fs.listStatus(folder).map(_.getPath).filter(_.getName.startsWith(s"part-$id-")) else Array.empty[Path]
  /** A journal may have come with someone else's files. */
  def staysInItsTable: Boolean =
    id.matches("[0-9a-f-]+") && (within +: folders).forall(path => path.isEmpty || path.split("/", -1).forall(_.matches("(?s)[^.=][^=]*=.*")))
  def carryOut(fs: FileSystem, root: Path): Unit = for (folder <- folders) {
    val (fresh, place) = (held(root, "parts", folder), below(below(root, within), folder))
    if (replaces && fs.exists(place)) moveFile(fs, place, held(root, "old", folder))
    if (replaces) moveFile(fs, fresh, place) else parts(fs, fresh).foreach(part => moveFile(fs, part, new Path(place, part.getName)))
  }
  /** Undoes as much as was done, unless the old folders are gone. */
  def takeBack(fs: FileSystem, root: Path): Unit = if (!replaces || fs.exists(staging(root))) {
    for (folder <- folders) {
      val place = below(below(root, within), folder)
      parts(fs, place).foreach(fs.delete(_, false))
      for (made <- pathAndAncestors(place).take(folder.split('/').count(_.nonEmpty)))
        if (fs.exists(made) && fs.listStatus(made).isEmpty) fs.delete(made, false)
      for (old <- Seq("parts", "old").map(held(root, _, folder)) if replaces && fs.exists(old) && parts(fs, old).isEmpty)
        moveFile(fs, old, place)
    }
    fs.delete(staging(root), true)
  }
}

/**
 * Has `body` change the table at `root` while no other save does, after taking back one that was killed. It tells
 * the journal what it is about to change, and then that this is done. Only a local disk has locks, and so a journal.
 */
def withJournal(fs: FileSystem, root: Path)(body: (Option[TableChange] => Unit) => Unit): Unit =
  if (root.toUri.getScheme != "file") body(_ => ())
  else whileLocked(new Path(root, ".rddsh-journal")) { journal =>
    val mapper = new ObjectMapper
    def note(change: Option[TableChange]): Unit = {
      journal.truncate(0)
      for (it <- change) journal.write(ByteBuffer.wrap(mapper.writeValueAsBytes(
        Map[String, Any]("id" -> it.id, "within" -> it.within, "replaces" -> it.replaces, "folders" -> it.folders.asJava).asJava)))
      journal.force(true)
    }
    val killed = Try(mapper.readTree(java.nio.channels.Channels.newInputStream(journal).readAllBytes())).map { it =>
      TableChange(it.get("id").asText, it.get("within").asText, it.get("replaces").asBoolean, it.get("folders").asScala.map(_.asText).toSeq)
    }
    killed.filter(_.staysInItsTable).foreach(_.takeBack(fs, root))
    note(None)
    body(note)
  }

def misfit(path: String, reason: String): Nothing = sys.error(s"these rows do not fit $path: $reason")

def checkSameNames(path: String, ours: Seq[String], theirs: Seq[String]): Unit = {
  for (name <- ours.diff(theirs)) misfit(path, s"it has no column `$name`, only ${theirs.mkString(", ")}")
  for (name <- theirs.diff(ours)) misfit(path, s"they lack its column `$name`")
}

/** Some files from each end of the table at `to`, once it is known to have the folders and the `format` of this save. */
def tableSample(sc: SparkContext, fs: FileSystem, target: Path, to: Output, format: String): Seq[Path] = {
  if (fs.exists(new Path(tableRoot(target), "_spark_metadata"))) sys.error(s"${to.path} is a stream's output, where only the files in its log count")
  val files = if (fs.exists(target)) new DataFiles(sc, pathOfFiles(Seq(target))).all.map(_._1) else Vector.empty
  val extensions = Map("csv" -> "csv|tsv", "json" -> "json|jsonl|ndjson", "parquet" -> "parquet|", "text" -> "txt|")(format)
  for (file <- files if file.depth > target.depth) {
    val folders = pathAndAncestors(file.getParent).take(file.depth - target.depth - 1).toVector.reverse
    val names = folders.map(folder => percentDecoded(folder.getName.takeWhile(_ != '=')))
    if (names != to.folders)
      misfit(to.path, if (names.isEmpty) "it has no name=value folders" else s"its folders are named for ${names.mkString(", ")}")
    if (!extensionOf(file.getName.replaceAll("\\.(gz|zst)$", "")).matches(extensions)) misfit(to.path, s"$file is in another format")
  }
  (files.take(16) ++ files.takeRight(16)).distinct.filter(fs.getFileStatus(_).getLen > 0)
}

/** The types to write Parquet with, where the table has `theirs`. A value that is too large for one still stops the save. */
def fittedType(path: String, ours: DataType, theirs: DataType, name: String): DataType = (ours, theirs) match {
  case (row: StructType, table: StructType) =>
    checkSameNames(path, row.fieldNames.toSeq, table.fieldNames.toSeq)
    StructType(row.map(field => field.copy(dataType = fittedType(path, field.dataType, table(field.name).dataType, field.name))))
  case (list: ArrayType, other: ArrayType) => list.copy(elementType = fittedType(path, list.elementType, other.elementType, name))
  case (map: MapType, other: MapType) =>
    MapType(fittedType(path, map.keyType, other.keyType, name), fittedType(path, map.valueType, other.valueType, name))
  case (ByteType | ShortType | IntegerType | LongType, ByteType | ShortType | IntegerType | LongType | DoubleType | _: DecimalType) => theirs
  case (_: DecimalType, _: DecimalType) | (FloatType, DoubleType) | (TimestampType | TimestampNTZType, TimestampType | TimestampNTZType) => theirs
  case (exact: DecimalType, DoubleType) if exact.precision <= 15 => theirs
  case _ => if (ours == theirs) ours else misfit(path, s"`$name` is ${ours.simpleString} here, and ${theirs.simpleString} in the table")
}

/** The text of these files, one after the other. */
def openJoined(fs: FileSystem, files: Seq[Path]): java.io.InputStream = new SequenceInputStream(files.iterator.map { file =>
  extensionOf(file.getName) match {
    case "gz" => new java.util.zip.GZIPInputStream(fs.open(file))
    case "zst" => new com.github.luben.zstd.ZstdInputStream(fs.open(file))
    case _ => fs.open(file)
  }
}.asJavaEnumeration)

/** Each column of some CSV or JSON texts, with the kind of value that their first rows have in it, if they have any. */
def textColumns(fs: FileSystem, texts: Seq[Seq[Path]], separator: Option[Char]): Seq[(String, Option[String])] = {
  def kindOf(cell: String, isQuoted: Boolean) =
    if (!isQuoted && cell.isEmpty || missingWords.matches(cell) || cell.matches("NaN|-?Infinity")) None
    else if (isQuoted) Some("text")
    else if (cell.matches("-?\\d+")) Some("a whole number")
    else if (cell.toDoubleOption.nonEmpty) Some("a fraction")
    else Some(if (cell.toBooleanOption.nonEmpty) "a Boolean" else if (cell.matches("\\d{4}-\\d\\d-\\d\\d.*")) "a time" else "text")
  val cells = texts.flatMap(files => closing(scala.io.Source.fromInputStream(openJoined(fs, files), "UTF-8")) { source =>
    val lines = source.getLines().filter(_.nonEmpty)
    separator match {
      case Some(mark) =>
        val rows = csvRecords(files.head.toString, lines.map(_ + "\n"), Csv(Nil, separator = mark), None).take(200).toVector
        val names = rows.take(1).flatten.map(_.text)
        names.map((_, None)) ++ rows.drop(1).flatMap(row => names.zip(row.map(cell => kindOf(cell.text, cell.isQuoted && cell.text.nonEmpty))))
      case None => lines.take(200).toVector.flatMap(jsonMapper.readTree(_).properties.asScala).map { field =>
        val value = field.getValue
        (field.getKey, if (value.isArray) Some("a list") else if (value.isObject) Some("an object") else kindOf(value.asText, value.isTextual))
      }
    }
  })
  val kinds = cells.groupMap(_._1)(_._2).map { case (name, found) => (name, found.flatten.distinct) }
  cells.map(_._1).distinct.map(name => (name, Seq("text", "a fraction").find(kinds(name).contains).orElse(kinds(name).headOption)))
}

/** Spark matches the columns of CSV files by their place. */
def checkTextFits(path: String, ours: Seq[(String, Option[String])], theirs: Seq[(String, Option[String])], isCsv: Boolean): Unit =
  if (ours.nonEmpty && theirs.nonEmpty) {
    checkSameNames(path, ours.map(_._1), theirs.map(_._1))
    if (isCsv && ours.map(_._1) != theirs.map(_._1)) misfit(path, s"its columns are in the order ${theirs.map(_._1).mkString(", ")}")
    val table = theirs.toMap
    for ((name, Some(own)) <- ours; other <- table(name) if own != other && (own, other) != ("a whole number", "a fraction"))
      misfit(path, s"`$name` is $own here, and $other in the table")
  }
