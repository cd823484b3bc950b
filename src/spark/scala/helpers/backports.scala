/** Scala 2.13's `pipe` and `tap`. */
implicit final class ChainingOps[T](value: T) {
  def pipe[U](f: T => U): U = f(value)
  def tap(f: T => Any): T = { f(value); value }
}

/** Scala 2.12 lacks these, and 2.13 uses its own. */
implicit final class OptionOps(option: Option.type) {
  def when[T](test: Boolean)(value: => T): Option[T] = if (test) Some(value) else None
  def unless[T](test: Boolean)(value: => T): Option[T] = if (test) None else Some(value)
}

/** Scala 2.12 lacks these, and 2.13 uses its own. */
implicit final class IteratorOps[T](items: Iterator[T]) {
  def nextOption(): Option[T] = if (items.hasNext) Some(items.next()) else None
  def tapEach(f: T => Any): Iterator[T] = items.map { item => f(item); item }
}

/** Scala 2.12 lacks these, and 2.13 uses its own. */
implicit final class IterableOps[T](items: Iterable[T]) {
  def lazyZip[U](others: Iterable[U]): Zipped[T, U] = new Zipped(items.toVector.zip(others))
  def maxOption(implicit order: Ordering[T]): Option[T] = items.reduceOption[T](order.max(_, _))
  def groupMap[K, V](key: T => K)(f: T => V): Map[K, Seq[V]] = items.toVector.groupBy(key).map(group => (group._1, group._2.map(f)))
}

final class Zipped[T, U](pairs: Vector[(T, U)]) {
  def map[V](f: (T, U) => V): Vector[V] = pairs.map(f.tupled)
  def flatMap[V](f: (T, U) => Iterable[V]): Vector[V] = pairs.flatMap(f.tupled)
}

/** Scala 2.12 lacks this, and 2.13 uses its own. */
implicit final class MapOps[K, V](map: Map[K, V]) {
  def updatedWith(key: K)(f: Option[V] => Option[V]): Map[K, V] = f(map.get(key)).fold(map - key)(map.updated(key, _))
}

/** Scala 2.12 lacks these, and 2.13 uses its own. */
implicit final class ParsingOps(text: CharSequence) {
  def toLongOption: Option[Long] = Try(text.toString.toLong).toOption
  def toFloatOption: Option[Float] = Try(text.toString.toFloat).toOption
  def toDoubleOption: Option[Double] = Try(text.toString.toDouble).toOption
  def toBooleanOption: Option[Boolean] = Try(text.toString.toBoolean).toOption
}

/** Scala 2.12 lacks this, and 2.13 uses its own. */
implicit final class RegexOps(regex: scala.util.matching.Regex) {
  def matches(text: CharSequence): Boolean = regex.pattern.matcher(text).matches
}

def isFinite(x: Double): Boolean = java.lang.Double.isFinite(x)

def closing[R <: AutoCloseable, T](resource: R)(f: R => T): T = try f(resource) finally resource.close()

/**
 * Scala 2.12 wants a map or a set to define operators that 2.13 forbids it to. There the inner import hides the
 * two older traits with the library's own.
 */
object Operators {
  object Older {
    trait SeqMap[K, +V] {
      def updated[W >: V](key: K, value: W): Map[K, W]
      def removed(key: K): Map[K, V]
      def +[W >: V](entry: (K, W)): Map[K, W] = updated(entry._1, entry._2)
      def -(key: K): Map[K, V] = removed(key)
    }
    trait StrictOptimizedSetOps[K, CC[_], C] {
      def incl(item: K): C
      def excl(item: K): C
      def +(item: K): C = incl(item)
      def -(item: K): C = excl(item)
    }
  }
  import Older._
  object Of {
    import scala.collection.immutable._
    type Maps[K, +V] = SeqMap[K, V]
    type Sets[K] = StrictOptimizedSetOps[K, Set, Set[K]]
  }
}
