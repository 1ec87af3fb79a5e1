import java.lang.reflect.Modifier
import java.time._
import java.{math => jm, sql => js, util => ju}
import org.apache.hadoop.io._
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema
import org.apache.spark.unsafe.types.UTF8String
import scala.collection.{immutable, mutable}
import scala.jdk.CollectionConverters._

/** Prints values as docs/serializers.md says that `kryo` does, from their iterators and getters. */
object Natural {
  def list(elements: IterableOnce[Any]): String = elements.iterator.map(json).mkString("[", ",", "]")

  def record(value: Any, fields: (String, Any)*): String = {
    val members = fields.sortBy(_._1).map { case (name, field) => json(name) + ":" + json(field) }
    s"""{"class":${json(value.getClass.getName)},"fields":{${members.mkString(",")}}}"""
  }

  def date(day: LocalDate): Seq[(String, Any)] =
    Seq("year" -> day.getYear, "month" -> day.getMonthValue, "day" -> day.getDayOfMonth)

  def clock(time: LocalTime): Seq[(String, Any)] = Seq("hour" -> time.getHour,
    "minute" -> time.getMinute, "second" -> time.getSecond, "nano" -> time.getNano)

  def both(time: LocalDateTime): Seq[(String, Any)] = date(time.toLocalDate) ++ clock(time.toLocalTime)

  def fields(value: Any): Seq[(String, Any)] = value match {
    case v: LocalTime => clock(v)
    case v: LocalDateTime => both(v)
    case v: OffsetTime => clock(v.toLocalTime) :+ ("offset" -> v.getOffset.getTotalSeconds)
    case v: OffsetDateTime => both(v.toLocalDateTime) :+ ("offset" -> v.getOffset.getTotalSeconds)
    case v: ZonedDateTime => both(v.toLocalDateTime) :+ ("zone" -> v.getZone.getId)
    case v: ZoneOffset => Seq("totalSeconds" -> v.getTotalSeconds)
    case v: ZoneId => Seq("id" -> v.getId)
    case v: Year => Seq("year" -> v.getValue)
    case v: YearMonth => Seq("year" -> v.getYear, "month" -> v.getMonthValue)
    case v: MonthDay => Seq("month" -> v.getMonthValue, "day" -> v.getDayOfMonth)
    case v: Period => Seq("years" -> v.getYears, "months" -> v.getMonths, "days" -> v.getDays)
    case v: Duration => Seq("seconds" -> v.getSeconds, "nanos" -> v.getNano)
    case v: js.Timestamp => Seq("time" -> v.getTime, "nanos" -> v.getNanos)
    case v: ju.Date => Seq("time" -> v.getTime)
    case v: jm.BigDecimal => Seq("unscaled" -> v.unscaledValue.toByteArray, "scale" -> v.scale)
    case v: BigDecimal => Seq("bigDecimal" -> v.bigDecimal)
    case v: ju.regex.Pattern => Seq("pattern" -> v.pattern)
    case v: ju.Currency => Seq("currencyCode" -> v.getCurrencyCode)
    case v: ju.TimeZone => Seq("id" -> v.getID)
    case v: Suit.Value => Seq("enumeration" -> Suit, "id" -> v.id)
    case v: Class[_] => Seq("name" -> v.getName)
    case Suit => Nil
    case _ => value.getClass.getDeclaredFields.toSeq
      .filter(field => (field.getModifiers & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
      .map { field => field.setAccessible(true); field.getName -> field.get(value) }
  }

  def json(value: Any): String = value match {
    case null | _: NullWritable => "null"
    case v: Float => v.toDouble.toString
    case _: Boolean | _: Byte | _: Short | _: Int | _: Long | _: Double => value.toString
    case v: Char => s"""{"char":${v.toInt}}"""
    case v: Text if v.toString.contains('\ufffd') => json(v.copyBytes)
    case _: CharSequence | _: Text | _: UTF8String => "\"" + value + "\""
    case v: BytesWritable => json(v.copyBytes)
    case v: Array[Byte] => s"""{"bytes":"${ju.HexFormat.of.formatHex(v)}"}"""
    case v: mutable.ArraySeq.ofByte => json(v.array)
    case v: immutable.ArraySeq.ofByte => json(v.unsafeArray)
    case v: Array[_] => list(v)
    case v: collection.Map[_, _] => s"""{"map":${list(v)}}"""
    case v: ju.Map[_, _] => json(v.asScala)
    case v: Iterable[_] => list(v)
    case v: java.lang.Iterable[_] => list(v.asScala)
    case v: (_, _) => list(v.productIterator)
    case v: GenericRowWithSchema => list(v.toSeq)
    case v: Writable => json(v.getClass.getMethod("get").invoke(v))
    case v: Enum[_] => s"""{"enum":${json(v.getClass.getName)},"name":${json(v.name)}}"""
    case _ => record(value, fields(value): _*)
  }
}
