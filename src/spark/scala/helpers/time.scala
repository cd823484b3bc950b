val timeFormats = TrieMap.empty[String, DateTimeFormatter]

/** In English. It reads one digit where two are written, and refuses a day that does not exist. */
def timeFormat(format: String): DateTimeFormatter = timeFormats.getOrElseUpdate(format, {
  val builder = new DateTimeFormatterBuilder().parseCaseInsensitive.parseLenient.appendPattern(format)
  if (!format.contains('D')) builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
  builder.parseDefaulting(ChronoField.ERA, 1).toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT)
})

val isoTime = new DateTimeFormatterBuilder().parseCaseInsensitive
  .append(DateTimeFormatter.ISO_LOCAL_DATE)
  .optionalStart.appendPattern("['T'][' ']").append(DateTimeFormatter.ISO_LOCAL_TIME)
  .appendPattern("[XXX][XX][X]")
  .toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT)

/** An empty format is ISO's. A time with no offset is in UTC. */
def readTimestamp(text: String, format: String): Option[Instant] = {
  val formatter = if (format.isEmpty) isoTime else timeFormat(format)
  Try {
    val found = formatter.parse(text)
    val time = Option(found.query(TemporalQueries.localTime)).getOrElse(LocalTime.MIDNIGHT)
    val offset = Option(found.query(TemporalQueries.offset)).getOrElse(UTC)
    LocalDate.from(found).atTime(time).toInstant(offset).truncatedTo(ChronoUnit.MICROS)
  }.toOption
}

def readDate(text: String, format: String): Option[LocalDate] =
  if (format.isEmpty) Try(LocalDate.parse(text)).toOption else readTimestamp(text, format).map(LocalDate.ofInstant(_, UTC))

def toTimestamp(text: String, format: String): Instant =
  readTimestamp(text, format).getOrElse(sys.error(s"\"$text\" is not a Timestamp in this format"))

def toDate(text: String, format: String): LocalDate =
  readDate(text, format).getOrElse(sys.error(s"\"$text\" is not a Date in this format"))
