// The driver's end of `rddsh --spark`. It reports to rddsh in lines of JSON, which messages.rs reads.
// It is in Spark's package so that it can wait for the listener bus, and see which shuffle a stage writes.
package org.apache.spark.rddsh

import java.io.{FileDescriptor, FileOutputStream, PrintStream}
import java.time.{Instant, LocalDate}
import scala.collection.mutable
import scala.jdk.CollectionConverters._

import com.fasterxml.jackson.core.io.JsonStringEncoder
import org.apache.spark._
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler._
import org.apache.spark.storage.StorageLevel
import org.apache.spark.util.{DoubleAccumulator, LongAccumulator}

/** What a program calls to show things. Tasks get a copy, for `print`. */
final class Shell(@transient private val sc: SparkContext) extends Serializable {
  import Shell._

  private val printed = sc.collectionAccumulator[(Int, Int, String)]
  private val logged = sc.collectionAccumulator[(Int, Int, String)]
  private val skipped = sc.collectionAccumulator[(Long, String, Long, String)]
  private val pairedNones = sc.collectionAccumulator[String]

  /** Says which operator of the script comes next, and gives `value` back. */
  def at[T](site: Int, label: String, value: T): T = {
    sc.setCallSite(label)
    sc.setLocalProperty(SiteKey, site.toString)
    value
  }

  def println(line: String): Unit = print(line + "\n")

  def print(line: String): Unit = TaskContext.get() match {
    case null => tell("Line", "text" -> line)
    case task => printed.add((task.stageId(), task.partitionId(), line))
  }

  def log(text: String): Unit = TaskContext.get() match {
    case null => tell("Log", "text" -> text)
    case task => logged.add((task.stageId(), task.partitionId(), text))
  }

  /** A line of a save to standard output. */
  def saved(line: String): Unit = send("Saved", "text" -> line)

  def noteSkipped(rows: Long, file: String, line: Long, reason: String): Unit = skipped.add((rows, file, line, reason))

  def notePairedNones(operator: String): Unit = pairedNones.add(operator)

  def show(shown: Int, value: Any): Unit = value match {
    case rdd: RDD[_] => tell("Rdd", "shown" -> shown, "id" -> rdd.id, "partitions" -> rdd.getNumPartitions)
    case _ => tell("Value", "shown" -> shown, "value" -> value)
  }

  /** With a limit on rows, only so many come from each end of a partition. */
  def submit[T](shown: Int, rdd: RDD[T]): Unit = {
    val limit = sys.env.get("RDDSH_ROWS").fold(Int.MaxValue)(_.toInt)
    val ends = sc.runJob(rdd, (rows: Iterator[T]) => {
      val (head, tail) = (mutable.ArrayBuffer.empty[T], mutable.Queue.empty[T])
      var size = 0L
      for (row <- rows) {
        size += 1
        if (size <= limit) head += row else if (tail.enqueue(row).size > limit) tail.dequeue()
      }
      (size, (head ++ tail).toVector)
    })
    tell("Submitted", "shown" -> shown, "sizes" -> ends.toVector.map(_._1), "rows" -> ends.toVector.flatMap(_._2))
  }

  def exit(code: Long): Nothing =
    if (TaskContext.get() == null) throw new Exit(code) else sys.error(s"a task called exit($code), and only the driver can exit")

  def jobs(last: Option[Long]): Unit = tell("Jobs", "last" -> last)

  def aside(number: Int): Unit = tell("Aside", "number" -> number)

  /** Sends what the scheduler and the tasks have said so far. */
  private def catchUp(): Unit = {
    if (!sc.isStopped) sc.listenerBus.waitUntilEmpty(Int.MaxValue)
    printed.value.asScala.sortBy(line => (line._1, line._2)).foreach(line => send("Line", "text" -> line._3))
    logged.value.asScala.sortBy(line => (line._1, line._2)).foreach(line => send("Log", "text" -> line._3))
    // A file that was read twice counts once.
    val files = skipped.value.asScala.groupBy(_._2).values.map(_.maxBy(_._1)).toVector.sortBy(_._2)
    for ((_, file, line, reason) <- files.headOption)
      send("Skipped", "rows" -> files.map(_._1).sum, "file" -> file, "line" -> line, "reason" -> reason)
    pairedNones.value.asScala.distinct.foreach(operator => send("PairedNones", "operator" -> operator))
    Seq(printed, logged, skipped, pairedNones).foreach(_.reset())
  }

  private def tell(kind: String, fields: (String, Any)*): Unit = {
    catchUp()
    send(kind, fields: _*)
  }
}

object Shell {
  private val SiteKey = "rddsh.site"
  private lazy val out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8")

  /** A `Try` lets it through. */
  private final class Exit(val code: Long) extends scala.util.control.ControlThrowable

  /** Runs each part in an application of its own, as `:reset` asks. */
  def run(conf: SparkConf, args: Array[String], parts: ((SparkContext, Seq[String], Shell) => Unit)*): Unit = {
    // If rddsh is killed, the application must not hold on to the cluster.
    ProcessHandle.current.parent.ifPresent(_.onExit.thenRun(() => sys.exit(1)))
    var site: Option[Int] = None
    try for (part <- parts) {
      val sc = new SparkContext(conf)
      try {
        sc.addSparkListener(new Listener)
        send("Started")
        val shell = new Shell(sc)
        try part(sc, args.toVector, shell) finally shell.catchUp()
      } finally {
        site = Option(sc.getLocalProperty(SiteKey)).map(_.toInt)
        sc.stop()
      }
    } catch {
      case exit: Exit =>
        send("Exited", "code" -> (exit.code & 255))
        sys.exit(0)
      case error: Throwable =>
        error.printStackTrace()
        val causes = Iterator.iterate(error)(_.getCause).takeWhile(_ != null).take(20).toVector
        val frames = causes.reverse.flatMap(_.getStackTrace).filter(_.getFileName == "Program.scala")
        val messages = causes.map(cause => (cause.getClass.getName, Option(cause.getMessage).getOrElse("")))
        send("Failed", "causes" -> messages, "lines" -> frames.map(_.getLineNumber.max(0)), "site" -> site)
        sys.exit(1)
    }
    send("Finished")
  }

  private class Listener extends SparkListener {
    override def onJobStart(job: SparkListenerJobStart): Unit = {
      val stages = job.stageInfos.sortBy(_.stageId).map { stage =>
        val rdds = stage.rddInfos.sortBy(_.id).map(rdd => (rdd.id, rdd.callSite.takeWhile(_ != ' '), rdd.parentIds))
        (stage.stageId, stage.shuffleDepId, stage.parentIds, stage.numTasks, rdds)
      }
      val site = Option(job.properties).flatMap(all => Option(all.getProperty(SiteKey))).map(_.toInt)
      send("JobStarted", "id" -> job.jobId, "site" -> site, "time" -> job.time, "stages" -> stages)
    }

    override def onStageSubmitted(stage: SparkListenerStageSubmitted): Unit =
      send("StageSubmitted", "id" -> stage.stageInfo.stageId, "tasks" -> stage.stageInfo.numTasks)

    override def onTaskEnd(task: SparkListenerTaskEnd): Unit = {
      val written = Option(task.taskMetrics).filter(_ => task.reason == Success).map(_.shuffleWriteMetrics)
      send("TaskEnded", "stage" -> task.stageId, "records" -> written.fold(0L)(_.recordsWritten),
        "bytes" -> written.fold(0L)(_.bytesWritten), "start" -> task.taskInfo.launchTime, "end" -> task.taskInfo.finishTime,
        "partition" -> task.taskInfo.index, "succeeded" -> (task.reason == Success))
    }

    override def onJobEnd(job: SparkListenerJobEnd): Unit =
      send("JobEnded", "id" -> job.jobId, "time" -> job.time, "succeeded" -> (job.jobResult == JobSucceeded))
  }

  private def send(kind: String, fields: (String, Any)*): Unit = {
    val body = fields.map { case (name, value) => s"\"$name\":${json(value)}" }.mkString("{", ",", "}")
    out.println(s"rddsh:{\"$kind\":$body}")
  }

  /** rddsh knows each value's type, so only its parts are sent. */
  private def json(value: Any): String = value match {
    case text: String => "\"" + new String(JsonStringEncoder.getInstance.quoteAsString(text)) + "\""
    case _: Int | _: Long | _: Boolean => value.toString
    case x: Double => json(x.toString)
    case x: Float => json(x.toDouble)
    case number: BigDecimal => json(number.bigDecimal.toPlainString)
    case () => "[]"
    case day: LocalDate => json(day.toEpochDay)
    case time: Instant => json((time.getEpochSecond, time.getNano))
    case Some(inner: Option[_]) => s"{\"some\":${json(inner)}}"
    case option: Option[_] => option.fold("null")(json)
    case items: Iterable[_] => items.iterator.map(json).mkString("[", ",", "]")
    case fields: Product => fields.productIterator.map(json).mkString("[", ",", "]")
    case rdd: RDD[_] => json(rdd.id)
    case shared: Broadcast[_] => json(shared.value)
    case by: HashPartitioner => json(s"HashPartitioner(${by.numPartitions})")
    case by: RangePartitioner[_, _] => json(s"RangePartitioner(${by.numPartitions})")
    case by: Partitioner => json(by.toString)
    case counter: LongAccumulator => json(s"LongAccumulator(${counter.name.mkString})")
    case counter: DoubleAccumulator => json(s"DoubleAccumulator(${counter.name.mkString})")
    case level: StorageLevel => json(level.toString)
    case _ => "null"
  }
}
