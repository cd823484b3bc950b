val timeFormats = TrieMap.empty[String, DateTimeFormatter]

/** In English. It reads one digit where two are written, unless they follow another number. */
def timeFormat(format: String): DateTimeFormatter = timeFormats.getOrElseUpdate(format, {
  val builder = new DateTimeFormatterBuilder().parseCaseInsensitive
  val numbers = Map('M' -> ChronoField.MONTH_OF_YEAR, 'd' -> ChronoField.DAY_OF_MONTH, 'D' -> ChronoField.DAY_OF_YEAR,
    'H' -> ChronoField.HOUR_OF_DAY, 'h' -> ChronoField.CLOCK_HOUR_OF_AMPM, 'm' -> ChronoField.MINUTE_OF_HOUR,
    's' -> ChronoField.SECOND_OF_MINUTE, 'y' -> ChronoField.YEAR, 'u' -> ChronoField.YEAR)
  var followsNumber = false
  for (part <- """(?s)'(?:''|[^'])*'?|([a-zA-Z])\1*|.""".r.findAllIn(format)) {
    val (letter, count) = (part.head, part.length)
    val isNumber = letter == 'S' || numbers.contains(letter) && !(letter == 'M' && count > 2)
    val isFixed = followsNumber && count > 1
    letter match {
      case 'y' | 'u' if count == 2 => builder.appendPattern("uu")
      case 'S' => builder.appendFraction(ChronoField.NANO_OF_SECOND, if (isFixed) count else 1, if (isFixed) count else 9, false)
      case _ if isNumber && isFixed => builder.appendValue(numbers(letter), count)
      case 'y' | 'u' => builder.appendValue(ChronoField.YEAR, count, count.max(4), SignStyle.NOT_NEGATIVE)
      case _ if isNumber => builder.appendValue(numbers(letter), 1, if (letter == 'D') 3 else 2, SignStyle.NOT_NEGATIVE)
      case '[' => builder.optionalStart
      case ']' => builder.optionalEnd
      case '#' | '{' | '}' => builder.appendLiteral(letter)
      case _ => builder.appendPattern(part)
    }
    followsNumber = isNumber
  }
  if (!format.contains('D')) builder.parseDefaulting(ChronoField.MONTH_OF_YEAR, 1).parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
  if (format.replaceAll("'[^']*'", "").contains('h')) builder.parseDefaulting(ChronoField.AMPM_OF_DAY, 0).parseDefaulting(ChronoField.CLOCK_HOUR_OF_AMPM, 12)
  else builder.parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
  builder.parseDefaulting(ChronoField.MINUTE_OF_HOUR, 0).parseDefaulting(ChronoField.SECOND_OF_MINUTE, 0)
    .toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT)
})

def timeWriter(format: String): DateTimeFormatter = DateTimeFormatter.ofPattern(format, Locale.US)

val isoTime = new DateTimeFormatterBuilder().parseCaseInsensitive
  .append(DateTimeFormatter.ISO_LOCAL_DATE)
  .optionalStart.appendPattern("['T'][' ']").append(DateTimeFormatter.ISO_LOCAL_TIME)
  .appendPattern("[XXX][XX][X]['['VV']']")
  .toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT)

/** An empty format is ISO's. A time with no offset is in UTC, and must name no other zone. */
def readNanos(text: String, format: String): Option[Instant] = {
  val formatter = if (format.isEmpty) isoTime else timeFormat(format)
  Try {
    val found = formatter.parse(text)
    val time = Option(found.query(TemporalQueries.localTime)).getOrElse(LocalTime.MIDNIGHT)
    val offset = Option(found.query(TemporalQueries.offset))
    require(offset.nonEmpty || Option(found.query(TemporalQueries.zoneId)).forall(_.getId == "UTC"))
    LocalDate.from(found).atTime(time).toInstant(offset.getOrElse(UTC))
  }.toOption
}

def readTimestamp(text: String, format: String): Option[Instant] = readNanos(text, format).map(_.truncatedTo(ChronoUnit.MICROS))

def readDate(text: String, format: String): Option[LocalDate] =
  if (format.isEmpty) Try(LocalDate.parse(text)).toOption else readTimestamp(text, format).map(LocalDate.ofInstant(_, UTC))

def toTimestamp(text: String, format: String): Instant =
  readTimestamp(text, format).getOrElse(sys.error(s"${inQuotes(text)} is not a Timestamp in ${if (format.isEmpty) "ISO form" else "this format"}"))

def toDate(text: String, format: String): LocalDate =
  readDate(text, format).getOrElse(sys.error(s"${inQuotes(text)} is not a Date in ${if (format.isEmpty) "ISO form" else "this format"}"))

def after1970(count: Long, unit: String): Instant = unit match {
  case "s" => Instant.ofEpochSecond(count)
  case "ms" => Instant.ofEpochMilli(count)
  case "us" => Instant.EPOCH.plus(count, ChronoUnit.MICROS)
  case _ => sys.error("there is no such unit; write s, ms or us")
}

def truncate(time: Instant, unit: String): Instant = {
  val day = time.atZone(UTC).truncatedTo(ChronoUnit.DAYS)
  unit match {
    case "year" => day.withDayOfYear(1).toInstant
    case "quarter" => day.withDayOfMonth(1).minusMonths((day.getMonthValue - 1) % 3).toInstant
    case "month" => day.withDayOfMonth(1).toInstant
    case "week" => day.minusDays(day.getDayOfWeek.getValue - 1).toInstant
    case "day" => day.toInstant
    case "hour" => time.truncatedTo(ChronoUnit.HOURS)
    case "minute" => time.truncatedTo(ChronoUnit.MINUTES)
    case _ => sys.error(s"$unit is not a unit; use year, quarter, month, week, day, hour or minute")
  }
}

/** As far before 1970 as it is after, so that it sorts the other way round. */
def mirroredTime(time: Instant): Instant = Instant.ofEpochSecond(-time.getEpochSecond, -time.getNano)
