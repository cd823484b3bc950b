package org.apache.spark.rddsh

import java.io.{FileDescriptor, FileOutputStream, PrintStream}
import java.time.{Instant, LocalDate}
import scala.collection.JavaConverters._
import scala.collection.mutable

import com.fasterxml.jackson.core.{JsonFactory, StreamReadConstraints}
import com.fasterxml.jackson.core.io.JsonStringEncoder
import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}
import org.apache.spark.Partitioner
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.storage.StorageLevel
import org.apache.spark.util.{DoubleAccumulator, LongAccumulator}

/** Values as JSON, to and from rddsh's `values.rs`. It knows each one's type, so only the parts are sent. */
object Wire {
  private val out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8")
  private val mapper = new ObjectMapper(
    new JsonFactory().setStreamReadConstraints(StreamReadConstraints.builder.maxStringLength(Int.MaxValue).build))

  /** What cannot leave the driver, and goes by its number. */
  private val handles = mutable.ArrayBuffer.empty[AnyRef]
  private val numbers = new java.util.IdentityHashMap[AnyRef, Integer]

  final class Written(val json: String)

  def send(kind: String, fields: (String, Any)*): Unit = {
    val body = fields.map { case (name, value) => json(name) + ":" + json(value) }.mkString("{", ",", "}")
    out.println(s"rddsh:{${json(kind)}:$body}")
  }

  def json(whole: Any, meet: RDD[_] => Unit = _ => ()): String = {
    def handle(held: AnyRef, text: String) = write((numbers.computeIfAbsent(held, _ => { handles += held; handles.size - 1 }).toInt, text))
    def write(value: Any): String = value match {
      case text: String => "\"" + new String(JsonStringEncoder.getInstance.quoteAsString(text)) + "\""
      case _: Int | _: Long | _: Boolean => value.toString
      case x: Double => write(x.toString)
      case x: Float => write(x.toDouble)
      case number: BigDecimal => write(number.bigDecimal.toPlainString)
      case day: LocalDate => write(day.toEpochDay)
      case time: Instant => write((time.getEpochSecond, time.getNano))
      case written: Written => written.json
      case Some(inner: Option[_]) => "{\"some\":" + write(inner) + "}"
      case option: Option[_] => option.fold("null")(write)
      case items: Iterable[_] => items.iterator.map(write).mkString("[", ",", "]")
      case fields: Product => fields.productIterator.map(write).mkString("[", ",", "]")
      case rdd: RDD[_] => meet(rdd); write(rdd.id)
      case shared: Broadcast[_] => write(shared.value)
      case by: Partitioner => handle(by, Rddsh.show(by))
      case counter: LongAccumulator => handle(counter, s"LongAccumulator(${counter.name.mkString})")
      case counter: DoubleAccumulator => handle(counter, s"DoubleAccumulator(${counter.name.mkString})")
      case generator: scala.util.Random => handle(generator, "")
      case level: StorageLevel => write(level.toString)
      case _ => "[]"
    }
    write(whole)
  }

  def parse(line: String): JsonNode = mapper.readTree(line)

  def held[T](number: JsonNode): T = handles(number.asInt).asInstanceOf[T]

  def double(bits: JsonNode): Double = java.lang.Double.longBitsToDouble(bits.asLong)

  def list[T](items: JsonNode)(read: JsonNode => T): Seq[T] = items.elements.asScala.map(read).toVector

  /** A range is not written out. */
  def longs(items: JsonNode): Seq[Long] =
    if (items.isArray) list(items)(_.asLong) else items.get("first").asLong to items.get("last").asLong by items.get("step").asLong
}
