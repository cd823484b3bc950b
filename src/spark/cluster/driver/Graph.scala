package org.apache.spark.rddsh

import scala.collection.mutable

import org.apache.spark.{HashPartitioner, MapOutputTrackerMaster, Partitioner, ShuffleDependency, SparkContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.storage.RDDBlockId

/** The RDDs that rddsh knows by their ids. It is told of each once, and of what they have stored when it asks. */
final class Graph(sc: SparkContext) {
  private val held = mutable.Map.empty[Int, RDD[_]]
  private val told = mutable.BitSet.empty
  private val callNumber = """(?s).*, call (\d+)""".r

  /** Advice also asks for one that no name holds. */
  def apply(id: Int): RDD[_] = held.getOrElse(id, ancestry(held.values)(_.id >= id).find(_.id == id).get)

  /** Spark cleans up after the others. */
  def keepOnly(ids: Set[Int]): Unit = held --= held.keys.filterNot(ids).toVector

  /** Parents come first, so that nothing recurses. */
  private def ancestry(roots: Iterable[RDD[_]])(isWanted: RDD[_] => Boolean): Seq[RDD[_]] = {
    val found = mutable.TreeMap.empty[Int, RDD[_]]
    var pending: List[RDD[_]] = roots.toList
    while (pending.nonEmpty) {
      val rdd = pending.head
      pending = pending.tail
      if (isWanted(rdd) && found.put(rdd.id, rdd).isEmpty) rdd.dependencies.foreach(edge => pending ::= edge.rdd)
    }
    found.values.toVector
  }

  private def describe(by: Partitioner): Any =
    (by.isInstanceOf[HashPartitioner], Rddsh.className(by), Rddsh.show(by), by.numPartitions)

  private def describe(rdd: RDD[_]): Any = {
    val site = Some(rdd.creationSite.longForm).collect { case callNumber(number) => number.toInt }
    val edges = rdd.dependencies.map {
      case wide: ShuffleDependency[_, _, _] => (wide.rdd.id, Some((wide.shuffleId, describe(wide.partitioner))))
      case narrow => (narrow.rdd.id, None)
    }
    (rdd.id, site, rdd.getClass.getSimpleName, Option(rdd.name), rdd.getNumPartitions, rdd.partitioner.map(describe(_)), edges)
  }

  private def tell(roots: Iterable[RDD[_]]): Unit = {
    val fresh = ancestry(roots)(rdd => !told(rdd.id))
    if (fresh.nonEmpty) Wire.send("Made", "rdds" -> fresh.map(describe(_)))
    told ++= fresh.map(_.id)
  }

  def add(rdd: RDD[_]): Unit = {
    tell(Seq(rdd))
    held(rdd.id) = rdd
  }

  /** Of all that is held: how it is marked, its cached blocks, and its shuffles' outputs. */
  def holdings(): Any = {
    val rdds = ancestry(held.values)(_ => true)
    // A checkpoint gives an RDD a new parent.
    tell(rdds)
    val marks = rdds.map { rdd =>
      val checkpoint = rdd.dependencies.headOption.filter(_ => rdd.isCheckpointed).map(_.rdd.id)
      (rdd.id, Option(rdd.name), Some(rdd.getStorageLevel).filter(_.isValid), checkpoint)
    }
    val isCached = rdds.filter(_.getStorageLevel.isValid).map(_.id).toSet
    val blocks = sc.env.blockManager.master.getStorageStatus.toVector.flatMap { store =>
      store.rddBlocks.toVector.collect {
        case (RDDBlockId(rdd, partition), block) if isCached(rdd) && block.isCached =>
          (rdd, partition, store.blockManagerId.executorId, block.memSize, block.diskSize)
      }
    }
    val tracker = sc.env.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    val shuffles = rdds.flatMap(_.dependencies).collect { case wide: ShuffleDependency[_, _, _] => wide.shuffleId }
    val outputs = shuffles.flatMap { shuffle =>
      tracker.shuffleStatuses.get(shuffle).toVector.flatMap(_.withMapStatuses(_.toVector).zipWithIndex).collect {
        case (output, partition) if output != null => (shuffle, partition, output.location.executorId, 0, 0)
      }
    }
    (marks, blocks, outputs)
  }
}
