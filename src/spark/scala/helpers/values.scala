/** A row with named fields. Names that Scala cannot spell are given by overriding `fieldNames`. */
trait Record extends Product {
  def fieldNames: Seq[String] = namesOfFields.getOrElseUpdate(getClass,
    getClass.getDeclaredFields.toVector.map(field => scala.reflect.NameTransformer.decode(field.getName)))
}

val namesOfFields = TrieMap.empty[Class[_], Seq[String]]

/** A case class of the script's, which prints and hashes as Scala's do. */
trait CaseClass extends Record

/** Element by element, with None first, strings by code point, and maps and sets as their sorted items. */
def compare(left: Any, right: Any): Int = {
  def inTurn(a: Iterator[Any], b: Iterator[Any]): Int = {
    var order = 0
    while (order == 0 && a.hasNext && b.hasNext) order = compare(a.next(), b.next())
    if (order != 0) order else a.hasNext.compare(b.hasNext)
  }
  def inOrder(items: Iterable[Any]) = items.toVector.sortWith(compare(_, _) < 0).iterator
  (left, right) match {
    case (a: Double, b: Double) => java.lang.Double.compare(a, b)
    case (a: String, b: String) =>
      var at = 0
      while (at < a.length && at < b.length && a.charAt(at) == b.charAt(at)) at += 1
      if (at < a.length && at < b.length) a.codePointAt(at) - b.codePointAt(at) else a.length - b.length
    case (a: Seq[_], b: Seq[_]) => inTurn(a.iterator, b.iterator)
    case (a: Iterable[_], b: Iterable[_]) => inTurn(inOrder(a), inOrder(b))
    case (a: Product, b: Product) => inTurn(a.productIterator, b.productIterator)
    case (a: Comparable[Any @unchecked], b) => a.compareTo(b)
    case _ => 0
  }
}

/** Scala has no ordering for records or lists, in 2.12 none for NaN, and sorts strings by UTF-16 unit. */
object Orderings {
  implicit def valueOrdering[T]: Ordering[T] = (a, b) => compare(a, b)
}

/** A count or an index. One that does not fit 32 bits is as good as the largest that does. */
def int(n: Long): Int = n.max(Int.MinValue).min(Int.MaxValue).toInt

def divideExact(a: Long, b: Long): Long = if (b == -1) Math.negateExact(a) else a / b

/** An Int that fits 32 bits is shifted as those. */
def shiftInZeros(n: Long, bits: Long): Long = if (n.isValidInt) n.toInt >>> bits.toInt else n >>> bits

/** SQL's `||` if `decisive` is true, and else its `&&`: that value if either side has it, and else None if either is. */
def unlessAny(decisive: Boolean, first: Option[Boolean], second: => Option[Boolean]): Option[Boolean] =
  if (first.contains(decisive)) first else second.filter(_ == decisive || first.nonEmpty)

def toLongExact(x: Double): Long =
  if (x >= Long.MinValue.toDouble && x < Long.MaxValue.toDouble) x.toLong
  else throw new ArithmeticException(s"$x does not fit an Int")

def round(x: Double): Long = if (x.abs < 1e16) math.round(x) else toLongExact(x)

/** Rounds the number as it is written in decimal, halves away from zero. */
def roundTo(x: Double, digits: Int): Double =
  if (isFinite(x)) BigDecimal(x.toString).setScale(digits.max(-400).min(400), BigDecimal.RoundingMode.HALF_UP).toDouble
  else x

/** Keeps its keys in the order in which they were added. So does Scala's VectorMap, which cannot go to a task. */
final class OrderedMap[K, +V](order: Vector[K], table: Map[K, V])
    extends AbstractMap[K, V] with Operators.Of.Maps[K, V] with Serializable {
  def get(key: K): Option[V] = table.get(key)
  def iterator: Iterator[(K, V)] = order.iterator.map(key => (key, table(key)))
  override def updated[W >: V](key: K, value: W): OrderedMap[K, W] =
    new OrderedMap(if (table.contains(key)) order else order :+ key, table.updated(key, value))
  def removed(key: K): OrderedMap[K, V] = new OrderedMap(order.filter(_ != key), table - key)
  override def filter(test: ((K, V)) => Boolean): OrderedMap[K, V] = toVector.filter(test).foldLeft(
    new OrderedMap[K, V](Vector.empty, Map.empty))((map, entry) => map.updated(entry._1, entry._2))
  override def size: Int = order.size
}
object OrderedMap {
  def empty[K, V]: Map[K, V] = new OrderedMap[K, V](Vector.empty, Map.empty)
  def from[K, V](entries: Iterable[(K, V)]): Map[K, V] = withEntries(empty[K, V], entries)
  def apply[K, V](entries: (K, V)*): Map[K, V] = from(entries)
}

def withEntries[K, V](map: Map[K, V], entries: Iterable[(K, V)]): Map[K, V] = entries.foldLeft(map)(_ + _)

def mapValues[K, V, U](map: Map[K, V])(f: V => U): Map[K, U] = OrderedMap.from(map.toVector.map(entry => (entry._1, f(entry._2))))

/** Keeps the groups in the order in which they first appear. */
def groupBy[T, K](items: Seq[T])(key: T => K): Map[K, Seq[T]] =
  items.foldLeft[Map[K, Seq[T]]](OrderedMap.empty) { (groups, item) =>
    groups.updatedWith(key(item))(group => Some(group.getOrElse(Vector.empty) :+ item))
  }

/** Seeds that are the same on every run. */
val seeds = new java.util.SplittableRandom(0)

/** Random numbers. Each task gets its own copy, so a task that runs again draws the same ones. */
final class Dice(seed: Long) extends Serializable {
  @transient private lazy val numbers = new java.util.SplittableRandom(seed + TaskContext.getPartitionId())
  def roll(): Double = numbers.nextDouble()
}
