/** Keeps its items in the order in which they were added. */
final class OrderedSet[K](order: Vector[K], table: Set[K]) extends Set[K] with Operators.Of.Sets[K] with Serializable {
  def contains(item: K): Boolean = table(item)
  def iterator: Iterator[K] = order.iterator
  def incl(item: K): Set[K] = if (table(item)) this else new OrderedSet(order :+ item, table + item)
  def excl(item: K): Set[K] = new OrderedSet(order.filter(_ != item), table - item)
  override def size: Int = order.size
}

def withAll[K](set: Set[K], items: Seq[K]): Set[K] = items.foldLeft(set)(_ + _)

def setOf[K](items: Seq[K]): Set[K] = withAll(new OrderedSet[K](Vector.empty, Set.empty), items)

def inQuotes(text: Any): String = "\"" + text + "\""

def noMatch(value: Any): Nothing = sys.error(s"no case fits the value ${show(value)}")

def repeatWhile[U](start: U)(step: U => (Boolean, U)): U =
  Iterator.iterate((true, start))(last => step(last._2)).dropWhile(_._1).next()._2

def codeOf(text: String): Long = if (length(text) == 1) text.codePointAt(0) else sys.error(s"${inQuotes(text)} is not one character")

/** Java's format in no locale, where `%f` also takes an Int and `%s` shows a value as rddsh does. */
def format(template: String, values: Any*): String = {
  val unnumbered = Iterator.from(0)
  var position = -1
  """(?s)%(?:(\d+)\$)?([-#+ 0,(<]*\d*(?:\.\d+)?)(.?)""".r.replaceAllIn(template, found => {
    def argument = {
      if (!found.group(2).contains('<')) position = Option(found.group(1)).fold(unnumbered.next())(_.toInt - 1)
      values(position)
    }
    def held(value: Any, isInt: Boolean): Any = value match {
      case As(known, kind) => held(known, kind.name == "Int")
      case Some(inner) => held(inner, isInt)
      case n: Long if isInt && n.isValidInt => n.toInt
      case other => other
    }
    val text = (found.group(3).toLowerCase, s"%${found.group(2).replace("<", "")}${found.group(3)}") match {
      case ("%", specifier) => specifier.format()
      case ("n", _) => "\n"
      case ("s", specifier) => specifier.formatLocal(Locale.ROOT, show(argument))
      case (conversion, specifier) => specifier.formatLocal(Locale.ROOT, (conversion, held(argument, isInt = false)) match {
        case ("f", n: BigDecimal) => n.bigDecimal
        case ("d", n: BigDecimal) if n.scale == 0 => n.bigDecimal.toBigInteger
        case ("f" | "e" | "g", n: Number) => n.doubleValue
        case ("c", n: Long) => n.toInt
        case ("c", text: String) => text.codePointAt(0)
        case ("b", None) => false
        case (_, any) => any
      })
    }
    java.util.regex.Matcher.quoteReplacement(text)
  })
}

/** A sketch is the least hashes of some values, in rising order. It estimates how many different ones they are. */
def sketchOf(value: Any): Seq[Long] = {
  val text = show(value)
  Vector((MurmurHash3.stringHash(text, 1).toLong << 32 ^ MurmurHash3.stringHash(text, 2) & 0xffffffffL) >>> 2)
}

def sketchCapacity(deviation: Double): Int = math.pow(deviation, -2).ceil.max(1024).toInt + 1

def sketchUnion(first: Seq[Long], second: Seq[Long], deviation: Double): Seq[Long] = {
  val added = second.filter(hash => (first.size < sketchCapacity(deviation) || hash < first.last) && !first.contains(hash))
  if (added.isEmpty) first else (first ++ added).sorted.take(sketchCapacity(deviation))
}

def sketchCount(sketch: Seq[Long], deviation: Double): Long = {
  val last = sketchCapacity(deviation) - 1
  sketch.lift(last).fold(sketch.size.toLong)(hash => math.round(last * math.pow(2, 62) / hash))
}
