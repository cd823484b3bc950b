/** What a value's Scala type does not say: which Options are no cells, which Long is an Int, which time has no zone. */
final case class Kind(name: String = "_", parts: Vector[Kind] = Vector.empty) {
  def apply(at: Int): Kind = if (at < parts.size) parts(at) else Kind()
  def isOption: Boolean = name == "Option"
}

val knownKinds = TrieMap.empty[String, Kind]

/** From text such as `(_, List[Option[_]])`. */
def kindOf(text: String): Kind = knownKinds.getOrElseUpdate(text, {
  val tokens = """\w+\[?|[()\]]""".r.findAllIn(text)
  def read(token: String): Kind =
    if (!"([".contains(token.last)) Kind(token)
    else Kind(token.init, Iterator.continually(tokens.next()).takeWhile(!")]".contains(_)).map(read).toVector)
  read(tokens.next())
})

final case class As(value: Any, kind: Kind)

/** A value as rddsh's `toString` writes it. */
def show(value: Any): String = showAs(value, Kind())

def showAs(value: Any, kind: Kind): String = {
  def fields(row: Product) = row.productIterator.zipWithIndex.map { case (field, at) => showAs(field, kind(at)) }
  value match {
    case As(known, its) => showAs(known, its)
    case Some(held) => if (kind.isOption) s"Some(${showAs(held, kind(0))})" else showAs(held, kind)
    case None => "None"
    case number: BigDecimal => number.bigDecimal.toPlainString
    case items: Seq[_] => items.map(showAs(_, kind(0))).mkString("List(", ", ", ")")
    case map: Map[_, _] => map.iterator.map(fields(_).mkString(" -> ")).mkString("Map(", ", ", ")")
    case set: Set[_] => set.iterator.map(showAs(_, kind(0))).mkString("Set(", ", ", ")")
    case row: CaseClass if kind.name == "StatCounter" =>
      "(count: %d, mean: %f, stdev: %f, max: %f, min: %f)".formatLocal(Locale.ROOT, row.productIterator.toSeq: _*)
    case row: CaseClass if row.fieldNames.contains("instance number") => row.productElement(1).toString
    case row: CaseClass if row.productPrefix == "java.lang.Exception" => fields(row).next()
    case row: CaseClass if row.productPrefix == "scala.util.Try" =>
      if (row.productElement(0) == None) s"Failure(${row.productElement(1)})" else "Success" + fields(row).next().stripPrefix("Some")
    case row: CaseClass => fields(row).mkString(row.productPrefix + "(", ",", ")")
    case row: Record =>
      val labels = row.fieldNames.map(name => if (name.matches("(?U)(?!\\d)\\w+")) name else s"`$name`")
      labels.iterator.zip(fields(row)).map { case (label, field) => s"$label = $field" }.mkString("(", ", ", ")")
    case tuple: Product => fields(tuple).mkString("(", ",", ")")
    case by: HashPartitioner => s"HashPartitioner(${by.numPartitions})"
    case by: RangePartitioner[_, _] => s"RangePartitioner(${by.numPartitions})"
    case other => other.toString
  }
}

def showEach(list: Any): Seq[String] = list match {
  case As(items: Seq[_], kind) => items.map(showAs(_, kind(0)))
  case items => items.asInstanceOf[Seq[Any]].map(show)
}

/** The hash code of a key. A cell is its value or null, a record is a tuple, and an Int that fits 32 bits is the JVM's. */
def hash(key: Any, kind: Kind = Kind()): Int = {
  def inside(part: Any, kind: Kind): Int = part match {
    case option: Option[_] if kind.isOption => option.map(inside(_, kind(0))).hashCode
    case cell: Option[_] => cell.fold(0)(inside(_, kind))
    case items: Seq[_] => items.map(inside(_, kind(0))).hashCode
    case map: Map[_, _] => MurmurHash3.unorderedHash(map.iterator.map(inside(_, kind)), MurmurHash3.mapSeed)
    case set: Set[_] => MurmurHash3.unorderedHash(set.iterator.map(inside(_, kind(0))), MurmurHash3.setSeed)
    case row: Product =>
      val name = if (row.isInstanceOf[CaseClass]) row.productPrefix else s"Tuple${row.productArity}"
      val fields = (0 until row.productArity).map(at => inside(row.productElement(at), kind(at)))
      MurmurHash3.finalizeHash((name.hashCode +: fields).foldLeft(MurmurHash3.productSeed)(MurmurHash3.mix), fields.size)
    case other => other.##
  }
  key match {
    case As(known, its) => hash(known, its)
    case Some(held) if !kind.isOption => hash(held, kind)
    case _: Long | _: Double | _: Float if kind.name != "Int" => key.hashCode
    case _ => inside(key, kind)
  }
}
