/** Numbers the instances of the script's partitioners, as each is equal to itself. */
val instances = new java.util.concurrent.atomic.AtomicLong

/** An instance of a class that extends Partitioner, with its methods typed for keys of type K. */
final class OwnPartitioner[T, K](val instance: T, val kind: String, text: String, val numPartitions: Int, val number: Long,
    place: K => Long, isEqual: (T, T) => Boolean) extends Partitioner {
  def getPartition(key: Any): Int = {
    val partition = place(key.asInstanceOf[K])
    if (partition >= 0 && partition < numPartitions) partition.toInt
    else sys.error(s"getPartition gave $partition for the key $key, and the partitions are 0 to ${numPartitions - 1}")
  }
  override def equals(other: Any): Boolean = other match {
    case that: OwnPartitioner[T @unchecked, _] if that.instance.getClass == instance.getClass =>
      that.numPartitions == numPartitions && (that.number == number || isEqual(instance, that.instance))
    case _ => false
  }
  override def hashCode: Int = numPartitions
  override def toString: String = text
}

def partitionOf(partitioner: Partitioner, key: Any): Long = key match {
  case As(known, kind) => byValue(partitioner, kind).getPartition(known)
  case _ => byValue(partitioner).getPartition(key)
}

def className(partitioner: Partitioner): String = partitioner match {
  case own: OwnPartitioner[_, _] => own.kind
  case _: HashPartitioner => "HashPartitioner"
  case _ => "RangePartitioner"
}

/** The value, or the text of the exception that came in its place. `throw` writes its class into the message. */
def catchErrors[T](value: => T): (Option[T], String) =
  try { (Some(value), "") } catch {
    case scala.util.control.NonFatal(thrown) =>
      // A failed job gives its task's exception.
      val error = if (String.valueOf(thrown.getMessage).startsWith("Job aborted")) Option(thrown.getCause).getOrElse(thrown) else thrown
      val message = if (error.getClass == classOf[RuntimeException]) String.valueOf(error.getMessage) else ""
      val text =
        if (message.matches("(?s)(java|scala)\\.[\\w.]+(: .*)?")) message
        else if (message.matches("(?s)NoSuchElementException(: .*)?")) s"java.util.$message"
        else if (message.matches("(?s)\\w*(Exception|Error)(: .*)?")) s"java.lang.$message"
        else if (error.isInstanceOf[UnsupportedOperationException]) s"java.lang.UnsupportedOperationException: ${error.getMessage}"
        else error.toString
      (None, text)
  }
