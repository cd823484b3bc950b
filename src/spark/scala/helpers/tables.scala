/** Huge numbers may have a mean, though they have no sum. */
def average(numbers: Seq[Double]): Option[Double] = Option.when(numbers.nonEmpty)(numbers.sum)
  .map(sum => if (isFinite(sum)) sum / numbers.size else numbers.map(_ / numbers.size).sum)

def sampleStdev(numbers: Seq[Double]): Option[Double] = average(numbers).filter(_ => numbers.size > 1).map { middle =>
  def inUnitsOf(unit: Double) = math.sqrt(numbers.map(_ / unit - middle / unit).map(x => x * x).sum / (numbers.size - 1)) * unit
  Some(inUnitsOf(1)).filter(isFinite).getOrElse(inUnitsOf(1e160))
}

def quantile(numbers: Seq[Double], share: Double): Option[Double] =
  numbers.toArray.tap(java.util.Arrays.sort).pipe(sorted => interpolated(sorted.length, share)(sorted(_)))

def interpolated(count: Int, share: Double)(sorted: Int => Double): Option[Double] = {
  require(share >= 0 && share <= 1, s"a quantile's share is from 0 to 1, not $share")
  val place = share * (count - 1)
  Option.when(count > 0) {
    val (low, high, way) = (sorted(place.toInt), sorted(place.ceil.toInt), place - place.floor)
    if (low == high) low else if (isFinite(high - low)) low + (high - low) * way else low * (1 - way) + high * way
  }
}

/** So many items, among which each of these has the place that it names. */
def spread[T](placed: Seq[(Long, T)], count: Int, filler: T): Seq[T] =
  placed.toMap.pipe(known => Vector.tabulate(count)(at => known.getOrElse(at.toLong, filler)))

/** Rows go where the first field of their key sends them, and are sorted by the whole key. */
def sortInGroups[K <: Product: ClassTag, V: ClassTag](rdd: RDD[(K, V)], ascending: Boolean, kind: Kind = Kind()): RDD[(K, V)] = {
  val count = rdd.getNumPartitions
  val byGroup = new Partitioner {
    def numPartitions: Int = count
    def getPartition(key: Any): Int = Math.floorMod(hash(key.asInstanceOf[Product].productElement(0), kind), count)
  }
  val order: Ordering[K] = (a, b) => if (ascending) compare(a, b) else compare(b, a)
  new OrderedRDDFunctions[K, V, (K, V)](rdd)(order, implicitly, implicitly, implicitly).repartitionAndSortWithinPartitions(byGroup)
}

/** Of two pairs, the one whose first field `wins` when compared. Of equal ones, the first. */
def best[P <: Product](a: Option[P], b: Option[P])(wins: Int => Boolean): Option[P] =
  if (a.isEmpty || b.exists(it => wins(compare(it.productElement(0), a.get.productElement(0))))) b else a

/** Values, and how many there were when repeats were last dropped. That is done each time they double. */
def mergeDistinct[K](a: (Seq[K], Long), b: (Seq[K], Long)): (Seq[K], Long) = {
  val (values, known) = (a._1 ++ b._1, a._2 + b._2)
  if (values.size <= 2 * known + 64) (values, known) else values.distinct.pipe(once => (once, once.size.toLong))
}

/** Counts, means and squared distances from those, merged so that a large mean costs no precision. */
def mergeMoments(a: (Double, Double, Double), b: (Double, Double, Double)): (Double, Double, Double) =
  if (b._1 == 0) a else if (a._1 == 0) b else {
    val (count, step) = (a._1 + b._1, b._2 - a._2)
    val shift = step * b._1 / count
    (count, a._2 + shift, a._3 + b._3 + step * shift * a._1)
  }

/** A tree of pairs has half of its leaves on each side. */
def leavesOf(tree: Any, count: Int): Vector[Any] = tree match {
  case (left, right) if count > 1 => leavesOf(left, count / 2) ++ leavesOf(right, count - count / 2)
  case _ => Vector(tree).take(count)
}

def treeOf(leaves: Seq[Any]): Any =
  if (leaves.size <= 1) leaves.headOption.getOrElse(()) else (treeOf(leaves.take(leaves.size / 2)), treeOf(leaves.drop(leaves.size / 2)))

/** Whether two orders are at most `n` apart: in days for dates, and in seconds for times. */
def isWithin(earlier: Any, later: Any, n: Double): Boolean = {
  def exact(order: Any): java.math.BigDecimal = order match {
    case whole: Long => java.math.BigDecimal.valueOf(whole)
    case day: LocalDate => exact(day.toEpochDay)
    case time: Instant => exact(time.getEpochSecond).add(java.math.BigDecimal.valueOf(time.getNano.toLong, 9))
    case number => number.asInstanceOf[BigDecimal].bigDecimal
  }
  compare(earlier, later) == 0 || ((earlier, later) match {
    case (None, _) | (_, None) => false
    case (Some(a), Some(b)) => isWithin(a, b, n)
    case (a: Float, b: Float) => isWithin(a.toDouble, b.toDouble, n)
    case (a: Double, b: Double) => a >= b - n && a <= b + n
    case (a, b) => exact(a).subtract(exact(b)).abs.compareTo(java.math.BigDecimal.valueOf(n.min(Double.MaxValue))) <= 0
  })
}

/**
 * The last so many `rows` of a key, those within a `distance`, or else all so far. Their states are merged as the end
 * of one block and the start of the next.
 */
final class WindowFrame(slide: Long, rows: Option[Long], val distance: Option[Double], share: Double) {
  private val (isQuantile, isDistinct, isLatest) = (slide == 2, slide == 3, slide == 4)
  /** The orders and the states of the rows that may leave. */
  private var held = Vector.empty[(Any, Any)]
  private var suffixes = List.empty[Any]
  private var prefix = Option.empty[Any]
  private val sorted = new java.util.ArrayList[java.lang.Double]
  private var counts = Map.empty[Any, Int]
  private def placeOf(number: Double) = java.util.Collections.binarySearch(sorted, Double.box(number)).pipe(at => at.max(-at - 1))
  private def count(state: Any, change: Int): Unit = for (value <- state.asInstanceOf[(Option[Any], Any)]._1)
    counts = counts.updatedWith(value match { case x: Double if x.isNaN => "NaN"; case _ => value })(n => Some(n.getOrElse(0) + change).filter(_ > 0))
  private def dropOldest(merge: (Any, Any) => Any): Unit = {
    if (isQuantile) held.head._2.asInstanceOf[Option[Double]].foreach(number => sorted.remove(placeOf(number)))
    else if (isDistinct) count(held.head._2, -1)
    else if (suffixes.nonEmpty) suffixes = suffixes.tail
    else { suffixes = held.init.map(_._2).scanRight(held.last._2)(merge).toList.tail; prefix = None }
    held = held.tail
  }
  def add(order: Any, startsTie: Boolean, state: Any, merge: (Any, Any) => Any): Unit = {
    while (held.nonEmpty && (rows.exists(held.size >= _) || distance.exists(!isWithin(held.head._1, order, _)))) dropOldest(merge)
    if (rows.nonEmpty || distance.nonEmpty) held :+= (order -> state)
    if (isQuantile) state.asInstanceOf[Option[Double]].foreach(number => sorted.add(placeOf(number), Double.box(number)))
    else if (isDistinct) count(state, 1)
    else if (isLatest) prefix = if (prefix.isEmpty || startsTie && state != None) Some(state) else prefix
    else prefix = Some(prefix.fold(state)(merge(_, state)))
  }
  def result(merge: (Any, Any) => Any): Any =
    if (isQuantile) interpolated(sorted.size, share)(sorted.get(_))
    else if (isDistinct) (None, counts.size.toLong)
    else suffixes.headOption.fold(prefix.get)(merge(_, prefix.get))
}

/**
 * One pass over sorted rows. Each gets its row number, rank and dense rank; what the rows up to it and after it
 * carry; the states of the frames that end at it; and the answers from one merged over all of them.
 */
def slideWindow[G, O, T, X, S, A, Z](rdd: RDD[((G, O, Long), (T, X, S, A))], before: Int, after: Int,
    frames: Seq[(Long, Option[Long], Option[Double], Double)], usesAll: Boolean)(
    merge: (S, S) => S, mergeAll: (A, A) => A, answers: A => Z): RDD[(T, (Long, Long, Long), Seq[X], Seq[X], S, Z)] =
  rdd.mapPartitions { sorted =>
    val input = sorted.buffered
    Iterator.continually(input).takeWhile(_.hasNext).flatMap { _ =>
      val key = input.head._1._1
      def hasMore = input.hasNext && compare(input.head._1._1, key) == 0
      var ahead = Vector.empty[((G, O, Long), (T, X, S, A))]
      val takesInTies = frames.exists(_._3.nonEmpty)
      def mayTie = takesInTies && compare(ahead.head._1._2, ahead.last._1._2) == 0
      def fill(): Boolean = { while ((usesAll || ahead.size <= after || mayTie) && hasMore) ahead :+= input.next(); ahead.nonEmpty }
      fill()
      val total = answers(if (usesAll) ahead.map(_._2._4).reduce(mergeAll) else ahead.head._2._4)
      var (behind, ranks, last) = (Vector.empty[X], (0L, 0L, 0L), Option.empty[O])
      val sliding = frames.map { case (slide, rows, distance, share) => new WindowFrame(slide, rows, distance, share) }
      var framed = Seq.empty[Any]
      Iterator.continually(()).takeWhile(_ => fill()).map { _ =>
        val ((_, order, _), (row, carried, own, _)) = ahead.head
        val ((number, rank, dense), startsTie) = (ranks, !last.exists(it => compare(it, order) == 0))
        val states = leavesOf(own, frames.size)
        framed = sliding.zipWithIndex.map { case (frame, at) =>
          def among(state: Any) = treeOf(states.updated(at, state)).asInstanceOf[S]
          def mergeOne(a: Any, b: Any) = leavesOf(merge(among(a), among(b)), frames.size)(at)
          if (frame.distance.nonEmpty && !startsTie) framed(at) else {
            val added = if (frame.distance.isEmpty) Iterator(ahead.head) else ahead.iterator.takeWhile(it => compare(it._1._2, order) == 0)
            added.foreach(it => frame.add(order, startsTie, leavesOf(it._2._3, frames.size)(at), mergeOne))
            frame.result(mergeOne)
          }
        }
        ahead = ahead.tail
        behind = behind.takeRight(before) :+ carried
        ranks = if (startsTie) (number + 1, number + 1, dense + 1) else (number + 1, rank, dense)
        last = Some(order)
        (row, ranks, behind: Seq[X], ahead.take(after).map(_._2._2): Seq[X], treeOf(framed).asInstanceOf[S], total)
      }
    }
  }

def parseJson[T](text: String)(read: Cell => T): Option[T] =
  Try(read(new Cell(jsonMapper.readValue(text, classOf[Object]), "parseJson", isStrict = true)))
    .fold({ case lost: LostDigits => throw lost; case _ => None }, Some(_))

/** Calls `warn` if a join has paired keys that are or hold None. Sides that may be missing are `optional`. */
def watchNones[K, V, W](joined: RDD[(K, (V, W))], optional: Seq[Int])(warn: () => Unit): RDD[(K, (V, W))] = {
  def holdsNone(key: Any): Boolean = key match {
    case None => true
    case _: Seq[_] => false
    case parts: Product => parts.productIterator.exists(holdsNone)
    case _ => false
  }
  joined.mapPartitions({ rows =>
    lazy val once: Unit = warn()
    rows.tapEach { case (key, sides) => if (holdsNone(key) && optional.forall(sides.productElement(_) != None)) once }
  }, preservesPartitioning = true)
}
