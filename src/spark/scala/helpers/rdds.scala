/** Keeps a pipeline in reading order. An RDD's own `pipe` means something else. */
implicit final class Through[T](rdd: RDD[T]) {
  def through[U](f: RDD[T] => U): U = f(rdd)
}

/** Places a key by rddsh's hash code of it, where that is not the JVM's. */
final class ValuePartitioner(partitions: Int, kind: Kind = Kind()) extends HashPartitioner(partitions) {
  override def getPartition(key: Any): Int = Math.floorMod(hash(key, kind), numPartitions)
}

def byValue(partitioner: Partitioner, kind: Kind = Kind()): Partitioner = partitioner match {
  case by: HashPartitioner => new ValuePartitioner(by.numPartitions, kind)
  case other => other
}

/** Spark's `distinct`, which takes no partitioner, for rows whose hash code is not the JVM's. */
def distinctByValue[T: ClassTag](rdd: RDD[T], count: Int = 0, kind: Kind = Kind()): RDD[T] = {
  val partitions = if (count > 0) count else rdd.getNumPartitions
  if (rdd.partitioner.isDefined && partitions == rdd.getNumPartitions) rdd.distinct(partitions)
  else rdd.map((_, null)).reduceByKey(new ValuePartitioner(partitions, kind), (first, _) => first).keys
}

/** For keys that are hashed in another way from here on, as an Int is that meets a Long. */
def withoutPartitioner[T: ClassTag](rdd: RDD[T]): RDD[T] = if (rdd.partitioner.isEmpty) rdd else rdd.map(identity)

/** Spark's groups are Seqs already, so this adds no step. */
def groupsAsSeqs[K, V](rdd: RDD[(K, Iterable[V])]): RDD[(K, Seq[V])] = rdd.asInstanceOf[RDD[(K, Seq[V])]]

/** Spark's groups are Seqs already, so this adds no step. */
def groupsAsSeqs2[K, V, W](rdd: RDD[(K, (Iterable[V], Iterable[W]))]): RDD[(K, (Seq[V], Seq[W]))] =
  rdd.asInstanceOf[RDD[(K, (Seq[V], Seq[W]))]]

/** Spark's groups are Seqs already, so this adds no step. */
def groupsAsSeqs3[K, V, W, X](
    rdd: RDD[(K, (Iterable[V], Iterable[W], Iterable[X]))]): RDD[(K, (Seq[V], Seq[W], Seq[X]))] =
  rdd.asInstanceOf[RDD[(K, (Seq[V], Seq[W], Seq[X]))]]

/** Spark's groups are Seqs already, so this adds no step. */
def groupsAsSeqs4[K, V, W, X, Y](
    rdd: RDD[(K, (Iterable[V], Iterable[W], Iterable[X], Iterable[Y]))]): RDD[(K, (Seq[V], Seq[W], Seq[X], Seq[Y]))] =
  rdd.asInstanceOf[RDD[(K, (Seq[V], Seq[W], Seq[X], Seq[Y]))]]

/** Gives `f` a whole partition. */
def onRows[T, U](f: Seq[T] => Seq[U]): Iterator[T] => Iterator[U] = rows => f(rows.toVector).iterator

/** Gives `f` a partition's number and all its rows. */
def onIndexedRows[T, U](f: (Long, Seq[T]) => Seq[U]): (Int, Iterator[T]) => Iterator[U] =
  (index, rows) => f(index, rows.toVector).iterator

/** Gives `f` a whole partition of each side. */
def onZippedRows[T, W, U](f: (Seq[T], Seq[W]) => Seq[U]): (Iterator[T], Iterator[W]) => Iterator[U] =
  (left, right) => f(left.toVector, right.toVector).iterator

def onPartition[T](f: Seq[T] => Any): Iterator[T] => Unit = rows => f(rows.toVector)

/** Spark's `range`, whose own tasks never notice that their job is cancelled. */
def range(sc: SparkContext, start: Long, end: Long, step: Long, slices: Int = Int.MinValue): RDD[Long] = {
  require(step != 0, "a range's step cannot be 0")
  val parts = if (slices == Int.MinValue) sc.defaultParallelism else slices
  val count = ((BigInt(end) - start + step - math.signum(step)) / step).max(0)
  sc.parallelize(0 until parts, parts).mapPartitionsWithIndex { (index, _) =>
    val (first, last) = ((count * index / parts).toLong, (count * (index + 1) / parts).toLong)
    new org.apache.spark.InterruptibleIterator(TaskContext.get(), new RangeNumbers(start + first * step, step, last - first))
  }
}

final class RangeNumbers(private var number: Long, step: Long, private var left: Long) extends Iterator[Long] {
  def hasNext: Boolean = left > 0
  def next(): Long = { left -= 1; number += step; number - step }
}

/** `parallelize` cannot slice a range of more than 2^31 numbers. */
def parallelizeRange(sc: SparkContext, numbers: NumericRange[Long], slices: Int): RDD[Long] =
  if ((BigInt(numbers.end) - numbers.start) / numbers.step < Int.MaxValue) sc.parallelize(numbers, slices)
  else range(sc, numbers.start, if (numbers.isInclusive) numbers.end + math.signum(numbers.step) else numbers.end, numbers.step, slices)

lazy val pipedLines: Seq[String] = scala.io.Source.fromInputStream(System.in)(scala.io.Codec("UTF-8")
  .onMalformedInput(java.nio.charset.CodingErrorAction.REPLACE)).getLines().toVector

/** Without a checkpoint folder, uses one in the working directory that goes when the program ends. */
def checkpoint(rdd: RDD[_]): Unit = {
  val sc = rdd.sparkContext
  if (sc.getCheckpointDir.isEmpty) {
    val fs = FileSystem.get(sc.hadoopConfiguration)
    val folder = fs.makeQualified(new Path(s".rddsh-checkpoints-${UUID.randomUUID}"))
    sc.setCheckpointDir(folder.toString)
    fs.deleteOnExit(folder)
  }
  rdd.checkpoint()
}

/** An overflow is an error. Spark only logs what a merge throws, so that one is kept until the sum is read. */
final class ExactAccumulator extends LongAccumulator {
  private var hasOverflowed = false
  override def add(n: Long): Unit = { Math.addExact(super.sum, n); super.add(n) }
  override def merge(other: AccumulatorV2[java.lang.Long, java.lang.Long]): Unit = {
    hasOverflowed ||= !(BigInt(super.sum) + other.value.longValue).isValidLong
    super.merge(other)
  }
  override def sum: Long = if (hasOverflowed) sys.error("integer overflow in an accumulator") else super.sum
  override def reset(): Unit = { hasOverflowed = false; super.reset() }
  override def copy(): LongAccumulator = { val same = new ExactAccumulator; same.merge(this); same }
}

def longAccumulator(sc: SparkContext, name: String): LongAccumulator = {
  val counter = new ExactAccumulator
  sc.register(counter, name)
  counter
}

/** NaN for no rows, where Spark gives 0. */
def meanOf(stats: StatCounter): Double = if (stats.count == 0) Double.NaN else stats.mean

def figures(stats: StatCounter): (Long, Double, Double, Double, Double, Double, Double) =
  (stats.count, meanOf(stats), stats.stdev, stats.max, stats.min, stats.sum, stats.variance)
