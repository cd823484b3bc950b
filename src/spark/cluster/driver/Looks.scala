package org.apache.spark.rddsh

import scala.collection.mutable

import com.clearspring.analytics.stream.cardinality.HyperLogLogPlus
import org.apache.spark.rdd.RDD

/** The jobs of `:submit`, `:partitions` and `:describe`. */
object Looks {
  private val ExactValues = 100000
  private val ShownValues = 5

  /** For each partition: its size, and its rows, or past `limit` so many from each end. */
  def ends(rdd: RDD[_], limit: Int): Any = rdd.sparkContext.runJob(rdd.asInstanceOf[RDD[Any]], (rows: Iterator[Any]) => {
    val (head, tail) = (mutable.ArrayBuffer.empty[Any], mutable.Queue.empty[Any])
    var size = 0L
    for (row <- rows) {
      size += 1
      if (size <= limit) head += row else if ((tail += row).size > limit) tail.dequeue()
    }
    (size, (head ++ tail).toVector)
  }).toVector

  /** One column. Past its limit it forgets the rarer values, and a sketch estimates how many there were. */
  private final class Profile extends Serializable {
    private var (empties, sum, isExact) = (0L, 0.0, true)
    private var range = Option.empty[(Any, Any)]
    private var counts = mutable.HashMap.empty[Any, Long]
    private val sketch = new HyperLogLogPlus(14, 25)

    private def widen(value: Any): Unit = range = Some(range.fold((value, value)) { case (least, most) =>
      (if (Rddsh.compare(value, least) < 0) value else least, if (Rddsh.compare(value, most) > 0) value else most)
    })

    private def count(value: Any, times: Long): Unit = {
      counts(value) = counts.getOrElse(value, 0L) + times
      if (counts.size > ExactValues) {
        counts = mutable.HashMap(counts.toVector.sortBy(-_._2).take(ExactValues / 8): _*)
        isExact = false
      }
    }

    def add(cell: Any): Unit = cell match {
      case None => empties += 1
      case Some(held) => add(held)
      case value =>
        value match { case number: Number => sum += number.doubleValue; case _ => }
        widen(value)
        if (!counts.contains(value)) sketch.offer(Rddsh.show(value))
        count(value match { case x: Double if x.isNaN => NaN; case _ => value }, 1)
    }

    def merge(other: Profile): Unit = {
      empties += other.empties
      sum += other.sum
      isExact &&= other.isExact
      other.range.foreach { case (least, most) => widen(least); widen(most) }
      other.counts.foreach { case (value, times) => count(value, times) }
      sketch.addAll(other.sketch)
    }

    def figures: Any = {
      val all = counts.toVector.map { case (value, times) => (if (value == NaN) Double.NaN else value, times) }
      val commonest = all.sortWith((a, b) => a._2 > b._2 || a._2 == b._2 && Rddsh.compare(a._1, b._1) < 0).take(ShownValues)
      (empties, sum, range, if (isExact) counts.size.toLong else sketch.cardinality, isExact, commonest)
    }
  }

  /** As a key, it equals itself. */
  private case object NaN

  /** Each partition's size and first rows, and a profile of some `parts` of the rows. */
  def profile(rdd: RDD[_], parts: String): Any = {
    val look = (rows: Iterator[Any]) => {
      val (first, columns) = (mutable.ArrayBuffer.empty[Any], mutable.ArrayBuffer.empty[Profile])
      var size = 0L
      for (row <- rows) {
        size += 1
        if (size <= 3) first += row
        val cells = parts match {
          case "Nothing" => Iterator.empty
          case "Key" => Iterator(row.asInstanceOf[Product].productElement(0))
          case "Fields" => row.asInstanceOf[Product].productIterator
          case "Whole" => Iterator(row)
        }
        for ((cell, at) <- cells.zipWithIndex) {
          if (at == columns.size) columns += new Profile
          columns(at).add(cell)
        }
      }
      ((size, first.toVector), columns.toVector)
    }
    // Each task's profiles are merged as they come, as all of them may not fit in memory.
    val partitions = new Array[Any](rdd.getNumPartitions)
    var merged = Vector.empty[Profile]
    rdd.sparkContext.runJob(rdd.asInstanceOf[RDD[Any]], look, (index: Int, seen: ((Long, Vector[Any]), Vector[Profile])) => {
      partitions(index) = seen._1
      if (merged.isEmpty) merged = seen._2 else merged.zip(seen._2).foreach { case (all, more) => all.merge(more) }
    })
    (partitions.toVector, merged.map(_.figures))
  }
}
