/** Counts code points, where Java counts UTF-16 units. */
def length(text: String): Long = text.codePointCount(0, text.length)

/** Where code point `index` starts, or the nearer end. */
def offsetOf(text: String, index: Long): Int = text.offsetByCodePoints(0, index.max(0).min(length(text)).toInt)

def take(text: String, n: Long): String = text.substring(0, offsetOf(text, n))

def drop(text: String, n: Long): String = text.substring(offsetOf(text, n))

def substring(text: String, begin: Long, end: Long): String =
  if (0 <= begin && begin <= end && end <= length(text)) text.substring(offsetOf(text, begin), offsetOf(text, end))
  else throw new IndexOutOfBoundsException(s"characters $begin until $end are outside ${inQuotes(text.take(60))}")

def substringFrom(text: String, begin: Long): String = substring(text, begin, length(text))

def charAt(text: String, index: Long): String = substring(text, index, index + 1)

def indexOf(text: String, part: String, from: Long): Long = {
  val at = text.indexOf(part, offsetOf(text, from))
  if (at < 0) -1 else text.codePointCount(0, at)
}

def lastIndexOf(text: String, part: String): Long = {
  val at = text.lastIndexOf(part)
  if (at < 0) -1 else text.codePointCount(0, at)
}

def characters(text: String): Seq[String] = text.codePoints.toArray.toVector.map(Character.toString(_))

val patterns = TrieMap.empty[String, Pattern]

/** Compiled once. As in rddsh, (?i) knows Unicode, and `[[:alpha:]]` and `(?P<name>` mean what they do elsewhere. */
def pattern(regex: String): Pattern = patterns.getOrElseUpdate(regex, {
  val posix = """\[:(\^?)(alpha|alnum|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit):\]""".r
  val pieces = raw"""(?s)\\Q.*?(?:\\E|\z)|\\.|$posix|\(\?P<|.""".r.findAllIn(regex).map {
    case "(?P<" => "(?<"
    case posix(not, name) => (if (not.isEmpty) "\\p{" else "\\P{") + name.capitalize.replace("Xd", "XD") + "}"
    case piece => piece
  }
  Pattern.compile(pieces.mkString, Pattern.UNICODE_CASE)
})

/** Every match, but for the empty ones that Java finds in the middle of a code point. */
def matchesIn(text: String, regex: String): Iterator[MatchResult] =
  pattern(regex).matcher(text).results.iterator.asScala
    .filterNot(found => found.start < text.length && text.charAt(found.start).isLowSurrogate)

def split(text: String, regex: String, limit: Long): Seq[String] = {
  val cuts = matchesIn(text, regex).filter(_.end > 0).take(if (limit > 0) int(limit - 1) else Int.MaxValue).toVector
  val pieces = (0 +: cuts.map(_.end)).lazyZip(cuts.map(_.start) :+ text.length).map(text.substring(_, _))
  if (limit == 0 && text.nonEmpty) pieces.take(pieces.lastIndexWhere(_.nonEmpty) + 1) else pieces
}

def findAll(text: String, regex: String): Seq[String] = matchesIn(text, regex).map(_.group).toVector

def extract(text: String, regex: String, group: Int): Option[String] =
  matchesIn(text, regex).nextOption().flatMap(found => Option(found.group(group)))

def captures(text: String, regex: String): Option[Seq[String]] =
  matchesIn(text, regex).nextOption().map(found => (1 to found.groupCount).map(n => Option(found.group(n)).getOrElse("")))

/** A word by Unicode's rules. In a script that has no spaces, each letter is one. */
val wordPattern = {
  val mark = """[\p{M}\p{Cf}&&[^\x{200B}]]"""
  val kana = """[\p{IsKatakana}\x{3031}-\x{3035}\x{309B}\x{309C}\x{30A0}\x{30FC}\x{FF70}]"""
  val unspaced = """\p{IsIdeographic}\p{IsHiragana}\p{IsThai}\p{IsLao}\p{IsKhmer}\p{IsMyanmar}"""
  val (letter, link) = (raw"""[\p{IsAlphabetic}&&[^$unspaced]&&[^$kana]]""", raw"""[\p{Pc}\x{202F}]$mark*+""")
  val points = """.'\x{2018}\x{2019}\x{2024}\x{FE52}\x{FF07}\x{FF0E}"""
  val colons = """:\x{B7}\x{387}\x{55F}\x{5F4}\x{2027}\x{FE13}\x{FE55}\x{FF1A}"""
  val commas = """,;\x{37E}\x{589}\x{60C}\x{60D}\x{66C}\x{7F8}\x{2044}\x{FE50}\x{FE54}\x{FF0C}\x{FF1B}"""
  val letters = raw"""$letter[$letter$mark]*+(?:[$points$colons]$mark*+(?=$letter)|(?<=\p{IsHebrew})(?:'|"(?=\p{IsHebrew})))?"""
  val digits = raw"""\p{Nd}[\p{Nd}$mark]*+(?:[$points$commas]$mark*+(?=\p{Nd}))?"""
  val run = raw"""(?:(?:$letters|$digits)++|$kana[$kana$mark]*+)"""
  raw"""(?:$link)*+$run(?:(?:$link)++$run?)*+|[\p{IsAlphabetic}\p{N}]$mark*+""".r
}

def words(text: String): Seq[String] = wordPattern.findAllIn(text).toVector

/** Text that sorts the other way round. Each byte is counted down from the top, and the end sorts above them all. */
def mirroredText(text: String): String = text.getBytes("UTF-8").map(_ & 0xff)
  .flatMap(byte => if (byte < 0x7f) Seq(0x7f - byte) else Seq(0, 0xff - byte)).map(_.toChar).mkString + 0x80.toChar

def digest(text: String, algorithm: String): String =
  java.util.HexFormat.of.formatHex(java.security.MessageDigest.getInstance(algorithm).digest(text.getBytes("UTF-8")))
