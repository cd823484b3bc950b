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

/**
 * One pass over sorted rows. Each gets its row number, rank and dense rank; what the rows up to it and after it
 * carry; a state merged over its key's rows so far; and the answers from one merged over all of them.
 */
def slideWindow[G, O, T, X, S, A, Z](rdd: RDD[((G, O, Long), (T, X, S, A))], before: Int, after: Int, usesAll: Boolean)(
    mergeSoFar: (S, S) => S, mergeAll: (A, A) => A, answers: A => Z): RDD[(T, (Long, Long, Long), Seq[X], Seq[X], S, Z)] =
  rdd.mapPartitions { sorted =>
    val input = sorted.buffered
    Iterator.continually(input).takeWhile(_.hasNext).flatMap { _ =>
      val key = input.head._1._1
      def hasMore = input.hasNext && compare(input.head._1._1, key) == 0
      var ahead = Vector.empty[((G, O, Long), (T, X, S, A))]
      def fill(): Boolean = { while ((usesAll || ahead.size <= after) && hasMore) ahead :+= input.next(); ahead.nonEmpty }
      fill()
      val total = answers(if (usesAll) ahead.map(_._2._4).reduce(mergeAll) else ahead.head._2._4)
      var (behind, ranks, last) = (Vector.empty[X], (0L, 0L, 0L), Option.empty[(O, S)])
      Iterator.continually(()).takeWhile(_ => fill()).map { _ =>
        val ((_, order, _), (row, carried, own, _)) = ahead.head
        val (number, rank, dense) = ranks
        ahead = ahead.tail
        behind = behind.takeRight(before) :+ carried
        ranks = if (last.exists(it => compare(it._1, order) == 0)) (number + 1, rank, dense) else (number + 1, number + 1, dense + 1)
        last = Some((order, last.fold(own)(it => mergeSoFar(it._2, own))))
        (row, ranks, behind: Seq[X], ahead.take(after).map(_._2._2): Seq[X], last.get._2, total)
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
