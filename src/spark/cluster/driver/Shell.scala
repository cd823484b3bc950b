package org.apache.spark.rddsh

import java.lang.ref.WeakReference
import java.util.SplittableRandom
import scala.collection.JavaConverters._
import scala.collection.mutable
import scala.reflect.ClassTag

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.{SparkContext, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.util.CallSite

/** One application, and what a statement calls to reach rddsh. Tasks get a copy, for `print`. */
final class Shell(@transient val sc: SparkContext) extends Serializable {
  import Shell._
  import Wire.send

  private val printed = sc.collectionAccumulator[(Int, Int, String)]
  private val logged = sc.collectionAccumulator[(Int, Int, String)]
  private val skipped = sc.collectionAccumulator[(Long, String, Long, String)]
  private val pairedNones = sc.collectionAccumulator[String]

  @transient val graph = new Graph(sc)
  @transient var seeds: SplittableRandom = _
  @transient private var request, sites: JsonNode = _
  @transient @volatile private var isCancelled = false
  @transient private val broadcasts = mutable.Map.empty[Long, WeakReference[AnyRef]]
  @transient private val usualParallelism = sc.conf.getOption(Parallelism)

  sc.setLocalProperty("spark.job.interruptOnCancel", "true")

  def begin(next: JsonNode, circumstances: JsonNode): Unit = {
    request = next
    sites = circumstances.get("sites")
    isCancelled = false
    seeds = new SplittableRandom(next.path("seed").asLong)
    sc.setLocalProperty(SiteKey, null)
    if (circumstances.hasNonNull("keep")) graph.keepOnly(Wire.list(circumstances.get("keep"))(_.asInt).toSet)
    // With a fixed number of cores, the cluster's setting would override the number of partitions after each shuffle.
    val usual = usualParallelism.filterNot(_ => circumstances.get("has_cores").asBoolean)
    val own = Some(circumstances.get("parallelism")).filter(_.isNumber).map(_.asText)
    own.orElse(usual).fold(sc.conf.remove(Parallelism))(sc.conf.set(Parallelism, _))
  }

  /** A job may be just about to start, so rddsh asks again until the statement has ended. */
  def cancel(): Unit = {
    isCancelled = true
    if (!sc.isStopped) sc.cancelAllJobs()
  }

  /** The operator that was called last. */
  def site: Option[Int] = Option(sc.getLocalProperty(SiteKey)).map(_.toInt)

  /** Says which of the request's operators comes next, and gives `value` back. */
  def at[T](place: Int, value: T): T = {
    if (isCancelled) throw new InterruptedException
    value match {
      case rdd: RDD[_] =>
        graph.add(rdd)
        send("Given", "place" -> place, "rdd" -> rdd.id)
      case _ =>
    }
    val site = sites.get(place)
    val (number, label) = (site.get(0).asInt, site.get(1).asText)
    sc.setCallSite(CallSite(label, s"$label, call $number"))
    sc.setLocalProperty(SiteKey, number.toString)
    value
  }

  /** The value of one of the names that the statement reads. */
  def input(number: Int): JsonNode = request.get("inputs").get(number)

  def rdd[T](id: JsonNode): RDD[T] = graph(id.asInt).asInstanceOf[RDD[T]]

  /** rddsh holds the value, and it is sent to the executors again only if no RDD has it still. */
  def broadcast[T: ClassTag](keyAndValue: JsonNode)(read: JsonNode => T): Broadcast[T] = {
    val key = keyAndValue.get(0).asLong
    val shared = broadcasts.get(key).flatMap(known => Option(known.get)).getOrElse(sc.broadcast(read(keyAndValue.get(1))))
    broadcasts(key) = new WeakReference(shared)
    shared.asInstanceOf[Broadcast[T]]
  }

  def pipedLines: Seq[String] = Wire.list(request.get("piped"))(_.asText)

  /** A statement's value, whose RDDs are described first. */
  def result(value: Any): Wire.Written = new Wire.Written(Wire.json(value, graph.add))

  def println(line: String): Unit = print(line + "\n")

  def print(line: String): Unit = TaskContext.get() match {
    case null => catchUp(); send("Line", "text" -> line)
    case task => printed.add((task.stageId(), task.partitionId(), line))
  }

  def log(text: String): Unit = TaskContext.get() match {
    case null => catchUp(); send("Log", "text" -> text)
    case task => logged.add((task.stageId(), task.partitionId(), text))
  }

  /** A line of a save to standard output. */
  def saved(line: String): Unit = send("Saved", "text" -> line)

  def noteSkipped(rows: Long, file: String, line: Long, reason: String): Unit = skipped.add((rows, file, line, reason))

  def notePairedNones(operator: String): Unit = pairedNones.add(operator)

  def exit(code: Long): Nothing =
    if (TaskContext.get() == null) throw new Exit(code) else sys.error(s"a task called exit($code), and only the driver can exit")

  /** Sends what the scheduler and the tasks have said so far. */
  def catchUp(): Unit = {
    if (!sc.isStopped) sc.listenerBus.waitUntilEmpty(Int.MaxValue)
    Listener.waitForJobsToEnd()
    printed.value.asScala.sortBy(line => (line._1, line._2)).foreach(line => send("Line", "text" -> line._3))
    logged.value.asScala.sortBy(line => (line._1, line._2)).foreach(line => send("Log", "text" -> line._3))
    // A file that was read twice counts once.
    val files = skipped.value.asScala.groupBy(_._2).values.map(_.maxBy(_._1)).toVector.sortBy(_._2)
    for ((_, file, line, reason) <- files.headOption)
      send("Skipped", "rows" -> files.map(_._1).sum, "file" -> file, "line" -> line, "reason" -> reason)
    pairedNones.value.asScala.distinct.foreach(operator => send("PairedNones", "operator" -> operator))
    Seq(printed, logged, skipped, pairedNones).foreach(_.reset())
  }
}

object Shell {
  val SiteKey = "rddsh.site"
  private val Parallelism = "spark.default.parallelism"

  /** A `Try` lets it through. */
  final class Exit(val code: Long) extends scala.util.control.ControlThrowable
}
