package org.apache.spark.rddsh

import java.io.{File, RandomAccessFile}
import java.nio.{ByteBuffer, ByteOrder}

import org.apache.hadoop.fs.Path
import org.apache.hadoop.io.compress.CompressionCodecFactory
import org.apache.spark.SparkContext

/** Copies enough of files that only the cluster can read for rddsh to find their types. */
object Samples {
  import Rddsh.closing

  /** More than rddsh reads of the first file, of the next few, and of any other. */
  private def headBytes(number: Int) = if (number == 0) 5 << 20 else if (number < 8) 1 << 20 else 64 << 10
  private val MostFiles = 64
  private val MostFolders = 2000

  /** The copies lie in the same `name=value` folders, under `to`. */
  def copy(sc: SparkContext, path: String, isParquet: Boolean, to: String): Unit = {
    val all = new Rddsh.DataFiles(sc, path).all
    val oneInEachFolder = all.groupBy(_._1.getParent).values.map(_.head).toVector.sortBy(_._1.toString)
    for (((file, depth), number) <- (all.take(MostFiles) ++ oneInEachFolder.take(MostFolders)).distinct.zipWithIndex) {
      val folder = Rddsh.pathAndAncestors(file.getParent).take(depth).toVector.reverse.foldLeft(new File(to))((in, part) => new File(in, part.getName))
      folder.mkdirs()
      val codec = Option(new CompressionCodecFactory(sc.hadoopConfiguration).getCodec(file)).filterNot(_ => isParquet)
      val name = f"$number%04d-${file.getName.stripSuffix(codec.fold("")(_.getDefaultExtension))}"
      val fs = file.getFileSystem(sc.hadoopConfiguration)
      closing(new RandomAccessFile(new File(folder, name), "rw")) { copy =>
        val head = closing(codec.fold[java.io.InputStream](fs.open(file))(_.createInputStream(fs.open(file))))(_.readNBytes(headBytes(number)))
        if (head.length < headBytes(number)) copy.write(head)
        else if (isParquet) { copy.write(head); copyFooter(sc, file, copy) }
        else copy.write(head, 0, wholeLines(head))
      }
    }
  }

  /** In UTF-16 a line's end may have a second byte. */
  private def wholeLines(text: Array[Byte]): Int = text.lastIndexOf('\n'.toByte, text.length - 2) match {
    case -1 => text.length
    case end => if (text(end + 1) == 0 && end % 2 == 0) end + 2 else end + 1
  }

  /** It goes where it is in the file, and the gap before it takes no room. */
  private def copyFooter(sc: SparkContext, file: Path, copy: RandomAccessFile): Unit = {
    val fs = file.getFileSystem(sc.hadoopConfiguration)
    val size = fs.getFileStatus(file).getLen
    closing(fs.open(file)) { in =>
      def last(count: Long) = { val bytes = new Array[Byte](count.toInt); in.readFully(size - count, bytes); bytes }
      val length = ByteBuffer.wrap(last(8)).order(ByteOrder.LITTLE_ENDIAN).getInt.toLong
      val footer = last((length.max(0) + 8).min(size).min(256 << 20))
      copy.seek(size - footer.length)
      copy.write(footer)
    }
  }
}
