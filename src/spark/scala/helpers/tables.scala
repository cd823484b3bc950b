/** Huge numbers may have a mean, though they have no sum. */
def average(numbers: Seq[Double]): Option[Double] = Option.when(numbers.nonEmpty)(numbers.sum)
  .map(sum => if (sum.isFinite) sum / numbers.size else numbers.map(_ / numbers.size).sum)

def sampleStdev(numbers: Seq[Double]): Option[Double] = average(numbers).filter(_ => numbers.size > 1).map { middle =>
  def inUnitsOf(unit: Double) = math.sqrt(numbers.map(_ / unit - middle / unit).map(x => x * x).sum / (numbers.size - 1)) * unit
  Some(inUnitsOf(1)).filter(_.isFinite).getOrElse(inUnitsOf(1e160))
}

def quantile(numbers: Seq[Double], share: Double): Option[Double] = {
  require(share >= 0 && share <= 1, s"a quantile's share is from 0 to 1, not $share")
  val (sorted, place) = (numbers.toArray.tap(java.util.Arrays.sort), share * (numbers.size - 1))
  Option.when(numbers.nonEmpty) {
    val (low, high, way) = (sorted(place.toInt), sorted(place.ceil.toInt), place - place.floor)
    if (low == high) low else if ((high - low).isFinite) low + (high - low) * way else low * (1 - way) + high * way
  }
}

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

/** The last `reach` rows of a key. They are merged as the end of one block of that many and the start of the next. */
class WindowFrame(slide: String, reach: Long, share: Double) {
  private var seen = 0L
  private var prefix: Any = ()
  private var held, suffixes = Vector.empty[Any]
  def next(own: Any, merge: (Any, Any) => Any): Any = {
    val at = seen % reach
    seen += 1
    if (slide == "quantile" || slide == "distinct") {
      held = (if (seen > reach) held.tail else held) :+ own
      if (slide == "quantile") quantile(held.flatMap(_.asInstanceOf[Option[Double]]), share)
      else (None, held.flatMap(_.asInstanceOf[(Option[Any], Any)]._1).distinct.size.toLong)
    } else {
      if (at == 0 && held.nonEmpty) { suffixes = held.init.scanRight(held.last)(merge); held = Vector.empty }
      if (reach < Long.MaxValue) held :+= own
      prefix = if (at == 0) own else merge(prefix, own)
      if (seen > reach && at + 1 < reach) merge(suffixes(at.toInt + 1), prefix) else prefix
    }
  }
}

/**
 * One pass over sorted rows. Each gets its row number, rank and dense rank; what the rows up to it and after it
 * carry; the states of the frames that end at it; and the answers from one merged over all of them.
 */
def slideWindow[G, O, T, X, S, A, Z](rdd: RDD[((G, O, Long), (T, X, S, A))], before: Int, after: Int,
    frames: Seq[(String, Long, Double)], usesAll: Boolean)(
    merge: (S, S) => S, mergeAll: (A, A) => A, answers: A => Z): RDD[(T, (Long, Long, Long), Seq[X], Seq[X], S, Z)] =
  rdd.mapPartitions { sorted =>
    val input = sorted.buffered
    Iterator.continually(input).takeWhile(_.hasNext).flatMap { _ =>
      val key = input.head._1._1
      def hasMore = input.hasNext && compare(input.head._1._1, key) == 0
      var ahead = Vector.empty[((G, O, Long), (T, X, S, A))]
      def fill(): Boolean = { while ((usesAll || ahead.size <= after) && hasMore) ahead :+= input.next(); ahead.nonEmpty }
      fill()
      val total = answers(if (usesAll) ahead.map(_._2._4).reduce(mergeAll) else ahead.head._2._4)
      var (behind, ranks, last) = (Vector.empty[X], (0L, 0L, 0L), Option.empty[O])
      val sliding = frames.map { case (slide, reach, share) => new WindowFrame(slide, reach, share) }
      Iterator.continually(()).takeWhile(_ => fill()).map { _ =>
        val ((_, order, _), (row, carried, own, _)) = ahead.head
        val (number, rank, dense) = ranks
        ahead = ahead.tail
        behind = behind.takeRight(before) :+ carried
        ranks = if (last.exists(it => compare(it, order) == 0)) (number + 1, rank, dense) else (number + 1, number + 1, dense + 1)
        last = Some(order)
        val states = leavesOf(own, frames.size)
        val framed = sliding.zipWithIndex.map { case (frame, at) =>
          def among(state: Any) = treeOf(states.updated(at, state)).asInstanceOf[S]
          frame.next(states(at), (a, b) => leavesOf(merge(among(a), among(b)), frames.size)(at))
        }
        (row, ranks, behind: Seq[X], ahead.take(after).map(_._2._2): Seq[X], treeOf(framed).asInstanceOf[S], total)
      }
    }
  }

def parseJson[T](text: String)(read: Cell => T): Option[T] =
  Try(read(new Cell(jsonMapper.readValue(text, classOf[Object]), "", isStrict = true))).toOption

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
