// The driver's end of `rddsh --spark`: it takes requests as lines of JSON, and answers each in turn.
// These files are in Spark's package, so that they can see its scheduler's state.
package org.apache.spark.rddsh

import java.io.{BufferedReader, InputStreamReader}
import java.util.concurrent.LinkedBlockingQueue

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.util.Utils

/** What rddsh writes for an expression. */
trait Statement {
  def run(sc: SparkContext, shell: Shell): Any
}

object Main {
  private val StackBytes = 64L << 20
  private val requests = new LinkedBlockingQueue[JsonNode]
  @volatile private var shell: Shell = _

  def main(args: Array[String]): Unit = {
    System.setOut(System.err)
    new Thread(null, () => try serve() finally sys.exit(1), "statements", StackBytes).start()
    val lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"))
    Iterator.continually(lines.readLine()).takeWhile(_ != null).map(Wire.parse).foreach { request =>
      if (request.has("Cancel")) Option(shell).foreach(_.cancel()) else requests.put(request)
    }
    sys.exit(0)
  }

  private def serve(): Unit = {
    val compiler = new Compiler(Utils.createTempDir(namePrefix = "rddsh"))
    // Spark's threads inherit this loader, and its executors fetch what is in the folder, as for spark-shell.
    Thread.currentThread.setContextClassLoader(compiler.loader)
    new Thread(null, () => compiler.warmUp(), "warming", StackBytes).start()
    val conf = new SparkConf().set("spark.repl.class.outputDir", compiler.folder.getPath)
      // Hadoop's own reader of .zst needs a native library, which Spark does not bring.
      .setIfMissing("spark.hadoop.io.compression.codecs", "io.airlift.compress.zstd.ZstdCodec")
    // Executors may come before the context is made, and a listener that is added later would miss them.
    conf.set("spark.extraListeners", (conf.getOption("spark.extraListeners").toSeq :+ classOf[Listener].getName).mkString(","))
    // rddsh numbers the instances that it makes itself from 0.
    Rddsh.instances.set(1L << 40)
    answer { shell = new Shell(new SparkContext(conf)) }
    while (shell != null) {
      val line = requests.take()
      val kind = line.get("request").fieldNames.next()
      val request = line.get("request").get(kind)
      answer {
        shell.begin(request, line.get("circumstances"))
        if (kind == "Reset") {
          shell.sc.stop()
          Wire.send("Forgotten")
          shell = new Shell(new SparkContext(conf))
        } else try carryOut(kind, request, compiler) finally shell.catchUp()
      }
    }
  }

  private def carryOut(kind: String, request: JsonNode, compiler: Compiler): Any = {
    def rdd = shell.at(0, shell.graph(request.get("rdd").asInt))
    kind match {
      case "Run" => shell.result(compiler.statement(request.get("name").asText, request.get("code").textValue).run(shell.sc, shell))
      case "Submit" => Looks.ends(rdd, request.get("limit").asInt(Int.MaxValue))
      case "Look" => Looks.profile(rdd, request.get("parts").asText)
      case "Holdings" => shell.graph.holdings()
      case "Sample" => Samples.copy(shell.sc, request.get("path").asText, request.get("is_parquet").asBoolean, request.get("to").asText)
    }
  }

  /** Ends a request with just one message, or else with the driver. */
  private def answer(value: => Any): Unit =
    try Wire.send("Done", "value" -> value) catch {
      case exit: Shell.Exit => Wire.send("Exited", "code" -> (exit.code & 255))
      case refusal: Compiler.Refusal =>
        Wire.send("Refused", "statement" -> refusal.statement, "line" -> refusal.line, "message" -> refusal.getMessage)
      case error: Throwable =>
        error.printStackTrace()
        if (shell != null && shell.sc.isStopped) sys.exit(1)
        val causes = Iterator.iterate(error)(_.getCause).takeWhile(_ != null).take(20).toVector
        val frames = causes.reverse.flatMap(_.getStackTrace).filter(frame => String.valueOf(frame.getFileName).matches("statement\\d+"))
        Wire.send("Failed",
          "causes" -> causes.map(cause => (cause.getClass.getName, Option(cause.getMessage).getOrElse(""))),
          "lines" -> frames.map(frame => (frame.getFileName, frame.getLineNumber.max(0))),
          "site" -> Option(shell).flatMap(_.site))
    }
}
