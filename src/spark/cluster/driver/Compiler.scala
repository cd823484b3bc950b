package org.apache.spark.rddsh

import java.io.File
import java.net.URLClassLoader
import scala.reflect.internal.util.BatchSourceFile
import scala.tools.nsc.{Global, Settings}
import scala.tools.nsc.reporters.StoreReporter

/** One Scala compiler for the whole session, which writes classes to `folder`. A statement imports no earlier one. */
final class Compiler(val folder: File) {
  val loader = new URLClassLoader(Array(folder.toURI.toURL), getClass.getClassLoader)
  private val reporter = new StoreReporter
  private lazy val global = {
    val settings = new Settings
    settings.usejavacp.value = true
    settings.nowarn.value = true
    settings.classpath.value = new File(getClass.getProtectionDomain.getCodeSource.getLocation.toURI).getPath
    settings.outputDirs.setSingleOutput(folder.getPath)
    new Global(settings, reporter)
  }

  private def compile(name: String, code: String): Unit = synchronized {
    val compiler = global
    reporter.reset()
    new compiler.Run().compileSources(List(new BatchSourceFile(name, s"package $name; $code")))
    for (info <- reporter.infos.find(_.severity == reporter.ERROR))
      throw new Compiler.Refusal(name, if (info.pos.isDefined) info.pos.line else 0, info.msg)
  }

  /** The code is null if it has been compiled before. */
  def statement(name: String, code: String): Statement = {
    if (code != null) compile(name, code)
    Class.forName(name + ".Main$", true, loader).getField("MODULE$").get(null).asInstanceOf[Statement]
  }

  /** The first compilation takes seconds, so it is done while Spark starts. */
  def warmUp(): Unit = compile("warming", """import org.apache.spark.rddsh._
    final case class Row(key: Long, text: Option[String]) extends Rddsh.Record
    object Main extends Statement {
      def run(sc: org.apache.spark.SparkContext, shell: Shell): Any = shell.at(0, sc).parallelize(1L to 2L)
        .map(n => (Rddsh.show(n), Row(n, None))).reduceByKey((a, _) => a).map { case (k, v) => s"$k$v" }.collect().toVector
    }""")
}

object Compiler {
  final class Refusal(val statement: String, val line: Int, message: String) extends Exception(message)
}
