/** At most 38 digits, and no exponent. Scala's own arithmetic would round at 34. */
def exactly(number: java.math.BigDecimal): BigDecimal =
  if (number.scale > 400 || number.signum != 0 && number.precision - number.scale.min(0).toLong > 38) tooManyDigits
  else new BigDecimal(number.setScale(number.scale.max(0)), java.math.MathContext.UNLIMITED)

def tooManyDigits: Nothing =
  sys.error("decimal overflow: the result has more than 38 digits; round a part of it, or use toDouble if it may be approximate")

def decimal(text: String): BigDecimal =
  Try(exactly(new java.math.BigDecimal(text))).getOrElse(sys.error(s"${inQuotes(text.take(60))} is not a number of at most 38 digits"))

def plus(a: BigDecimal, b: BigDecimal): BigDecimal = exactly(a.bigDecimal.add(b.bigDecimal))

def minus(a: BigDecimal, b: BigDecimal): BigDecimal = exactly(a.bigDecimal.subtract(b.bigDecimal))

def times(a: BigDecimal, b: BigDecimal): BigDecimal = exactly(a.bigDecimal.multiply(b.bigDecimal))

def remainder(a: BigDecimal, b: BigDecimal): BigDecimal =
  if (b.signum == 0) sys.error("division of a Decimal by zero; test for it with if")
  else exactly(a.bigDecimal.remainder(b.bigDecimal).setScale(a.scale.max(b.scale)))

def setScale(number: BigDecimal, scale: Long, mode: String): BigDecimal = {
  val rounding = java.math.RoundingMode.values.find(_.name == mode)
    .getOrElse(sys.error(s"there is no rounding mode ${inQuotes(mode)}; write RoundingMode.HALF_UP"))
  exactly(Try(number.bigDecimal.setScale(scale.max(-400).min(401).toInt, rounding)).getOrElse(sys.error(
    s"${number.bigDecimal.toPlainString} would lose a digit; say how to round it: setScale($scale, RoundingMode.HALF_UP)")))
}

/** It adds no decimals. */
def roundDecimal(number: BigDecimal, digits: Long): BigDecimal = setScale(number, digits.min(number.scale), "HALF_UP")

/** The same number with so many decimals, if it can have just so many; and else as it is. */
def atScale(number: BigDecimal, scale: Int): BigDecimal = Try(exactly(number.bigDecimal.setScale(scale))).getOrElse(number)

/** The same number as a DECIMAL column holds it, unless that would lose a digit. */
def inColumn(number: BigDecimal, precision: Int, scale: Int): Option[BigDecimal] =
  Some(atScale(number, scale)).filter(held => held.scale == scale && held.precision <= precision)
