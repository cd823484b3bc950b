/** A part of a file, with the length and the second of last change that the file had when it was listed. */
final class StampedSplit(file: Path, start: Long, length: Long, hosts: Array[String], var stamp: (Long, Long))
    extends FileSplit(file, start, length, hosts) {
  def this() = this(null, 0, 0, null, null)
  override def write(out: java.io.DataOutput): Unit = { super.write(out); out.writeLong(stamp._1); out.writeLong(stamp._2) }
  override def readFields(in: java.io.DataInput): Unit = { super.readFields(in); stamp = (in.readLong, in.readLong) }
}

/** Hadoop would read a file that has changed up to its old length, in silence. */
final class UnchangedText extends TextInputFormat {
  private var stamps = Map.empty[Path, (Long, Long)]
  private def stampOf(file: FileStatus) = (file.getLen, file.getModificationTime / 1000)
  override def listStatus(conf: JobConf): Array[FileStatus] =
    super.listStatus(conf).tap(files => stamps = files.map(file => file.getPath -> stampOf(file)).toMap)
  override def getSplits(conf: JobConf, count: Int): Array[InputSplit] = super.getSplits(conf, count).map { split =>
    val part = split.asInstanceOf[FileSplit]
    new StampedSplit(part.getPath, part.getStart, part.getLength, part.getLocations, stamps(part.getPath)): InputSplit
  }
  override def getRecordReader(split: InputSplit, conf: JobConf, reporter: Reporter): RecordReader[LongWritable, Text] = {
    val part = split.asInstanceOf[StampedSplit]
    if (stampOf(part.getPath.getFileSystem(conf).getFileStatus(part.getPath)) != part.stamp)
      sys.error(s"${part.getPath} has changed since this RDD was made")
    super.getRecordReader(split, conf, reporter)
  }
}

/** The RDDs of Spark's own `textFile`. */
def textFile(sc: SparkContext, path: String, minPartitions: Option[Int] = None): RDD[String] =
  sc.hadoopFile(path, classOf[UnchangedText], classOf[LongWritable], classOf[Text], minPartitions.getOrElse(sc.defaultMinPartitions))
    .map(_._2.toString).setName(path)
