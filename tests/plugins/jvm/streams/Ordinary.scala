import java.io.FileOutputStream
import java.nio.file.{Files, Path}
import java.time._
import java.{math => jm, sql => js, util => ju}
import org.apache.hadoop.io._
import org.apache.spark.SparkConf
import org.apache.spark.ml.linalg.{Matrices, SQLDataTypes, Vectors}
import org.apache.spark.serializer.{JavaSerializer, KryoSerializer, Serializer}
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema
import org.apache.spark.sql.types._
import org.apache.spark.sql.{Row, SparkSession}
import org.apache.spark.unsafe.types.UTF8String
import scala.collection.{immutable, mutable}
import scala.jdk.CollectionConverters._
import scala.reflect.ClassTag

object Suit extends Enumeration { val Hearts, Spades = Value }
case object Marker

/** Writes the files `collections.*`, `rows.*` and `others.*` of this folder. See README.md. */
object Ordinary {
  /** Spark writes the first two in another way when a user registers them. */
  val registered = Seq("scala.collection.mutable.ArraySeq$ofRef",
    "scala.reflect.ManifestFactory$IntManifest", "scala.collection.immutable.Vector2",
    "org.apache.hadoop.io.Text", "java.time.LocalTime", "java.util.TreeMap")

  def ints(count: Int): Seq[Int] = List.tabulate(count)(_ % 10)

  def groups[T: ClassTag](spark: SparkSession, values: Seq[T]): Seq[Any] = {
    val pairs = for (size <- Seq(1, 2, values.size); value <- values.take(size)) yield (size, value)
    spark.sparkContext.parallelize(pairs, 1).groupByKey(1).collect().sortBy(_._1).map(_._2).toSeq
  }

  def collections(spark: SparkSession): Seq[Any] = {
    val arrays = Seq[Array[_]](Array[Byte](1, -1), Array[Short](2), Array(3, 4), Array(5L),
      Array(1.5f), Array(2.5), Array(true), Array('c'), Array("a", null), Array((1, "b")),
      Array[Any](1, "c"), Array(Array(1)), Array.empty[Int])
    val byWord = Seq("b" -> 2, "a" -> 1)
    val words = ju.Arrays.asList("b", "a")
    def javaMap[M <: ju.Map[String, Int]](map: M) = { map.putAll(byWord.toMap.asJava); map }
    val reversed = new ju.TreeSet[String](ju.Collections.reverseOrder[String]())
    reversed.addAll(words)
    Seq(0, 32, 33, 64, 100, 1100).map(ints(_).toVector) ++
      Seq(ints(100).toVector.drop(7).prepended(5), Vector.fill(40)(Array[Any](1))) ++
      groups(spark, 1 to 11) ++ groups(spark, Seq("a", null, "c")) ++
      groups(spark, Seq(0.5, 1.5, 2.5)) ++ groups(spark, Seq((1, "a"), (2, "b"), (3, "c"))) ++
      arrays.map(mutable.ArraySeq.make(_)) ++ arrays.map(immutable.ArraySeq.unsafeWrapArray(_)) ++
      Seq(1 to 5, 0 until 9 by 3, 5 to -5 by -4, 3 until 3, 5 to 1, Int.MaxValue - 1 to Int.MaxValue,
        1L to 3L, 10L until 0L by -5L, Long.MinValue to Long.MaxValue by Long.MaxValue, 'a' to 'c',
        immutable.NumericRange(1, 4, 2), immutable.TreeSet(2, 1), immutable.TreeSet.empty[Long],
        immutable.TreeSet("a", "b")(Ordering[String].reverse), immutable.TreeSet(2.5, 1.5),
        immutable.TreeSet((2, "a"), (1, "b")),
        immutable.TreeMap(byWord: _*), immutable.TreeMap((1L, "k") -> "x"),
        immutable.TreeMap(byWord: _*).keySet, mutable.TreeSet(2, 1), mutable.TreeMap(byWord: _*),
        immutable.BitSet(1, 5), immutable.BitSet(1, 70), immutable.BitSet(1, 200),
        mutable.BitSet(3, 64), List(1, 2), Nil, immutable.Queue(1, 2).enqueue(3), Set(), Set(1, 2),
        (1 to 6).toSet, Map(), byWord.toMap, (1 to 6).map(i => i -> -i).toMap, byWord.toMap.keySet,
        (1 to 6).map(i => i -> -i).toMap.keySet, mutable.HashMap(byWord: _*).keySet,
        immutable.ListMap(byWord: _*), immutable.ListSet(2, 1),
        mutable.ArrayBuffer(1), mutable.ListBuffer(1), mutable.ArrayDeque(1, 2), mutable.Stack(1, 2),
        mutable.Queue(1, 2), mutable.HashMap(byWord: _*), mutable.HashSet(1, 2),
        mutable.LinkedHashMap(byWord: _*), mutable.LinkedHashSet(2, 1),
        words, ju.Arrays.asList[Any](1, null, "x"), ju.Arrays.asList[Integer](),
        new ju.TreeSet(words), reversed, javaMap(new ju.TreeMap[String, Int]),
        javaMap(new ju.TreeMap[String, Int](String.CASE_INSENSITIVE_ORDER)),
        javaMap(new ju.TreeMap[String, Int](ju.Comparator.naturalOrder[String]())),
        javaMap(new ju.LinkedHashMap[String, Int]), javaMap(new ju.concurrent.ConcurrentHashMap[String, Int]),
        new ju.LinkedList(words), new ju.ArrayDeque(words), new ju.HashSet(words),
        new ju.LinkedHashSet(words), new ju.PriorityQueue(words),
        new ju.concurrent.CopyOnWriteArrayList(words),
        ju.Collections.unmodifiableList(words), ju.Collections.unmodifiableSet(new ju.TreeSet(words)),
        ju.Collections.unmodifiableMap(javaMap(new ju.HashMap[String, Int])),
        List(1, 2).asJava, ju.List.of(1, 2, 3), ju.Map.of("k", 1), "abc".toList, byWord.toMap.asJava,
        groups(spark, 1 to 3).last.asInstanceOf[Iterable[Int]].asJava, words.asScala,
        javaMap(new ju.HashMap[String, Int]).asScala)
  }

  def rows(spark: SparkSession): Seq[Any] = {
    val wide = spark.sql("""select true, 1Y, 2S, 3, 4L, 1.5F, 2.5D, 1.25BD, 'é', x'00ff', null,
      date'2024-02-29', timestamp'2024-02-29 01:02:03.5', timestamp_ntz'2024-02-29 01:02:03',
      interval 1 year, interval 2 days, make_interval(0, 1, 0, 2), array(1, 2), array('a'),
      map('k', 1), named_struct('a', 1, 'b', array(named_struct('c', 'd'))), parse_json('1'),
      'x' collate utf8_lcase""")
    val notes = new MetadataBuilder().putLong("n", 1).putString("s", "t")
      .putDoubleArray("d", Array(0.5)).putMetadataArray("m", Array(Metadata.empty)).build()
    val types = Seq(CharType(2), VarcharType(3), TimeType(6), SQLDataTypes.VectorType,
      SQLDataTypes.MatrixType, new org.apache.spark.mllib.linalg.VectorUDT, DecimalType(38, 18),
      GeometryType(4326), GeographyType(4326), ObjectType(classOf[String]))
    val schema = StructType(types.map(each => StructField(each.typeName, each, true, notes)))
    val used = spark.range(1).selectExpr("id", "'n' as name", "1.5BD as price").rdd.map { row =>
      row.getAs[Long]("id") + row.schema.hashCode + row.schema.toString.length + row.json.length
      row.schema("name")
      row
    }
    wide.rdd.collect().toSeq ++ wide.collect() ++ used.collect() ++
      Seq(new GenericRowWithSchema(Array.fill[Any](types.size)(null), schema),
        new GenericRowWithSchema(Array(1, "no schema"), null))
  }

  def others: Seq[Any] = {
    val reused = new Text("a longer text")
    reused.set("é".getBytes("UTF-8"))
    val bytes = new BytesWritable(Array[Byte](1, 2, 3))
    bytes.setSize(2)
    val map = new MapWritable
    map.put(new Text("k"), new IntWritable(1))
    val day = LocalDate.of(2024, 2, 29)
    val times = Seq(LocalTime.MIDNIGHT, LocalTime.of(7, 0), LocalTime.of(7, 8), LocalTime.of(0, 0, 9),
      LocalTime.of(23, 59, 59, 999999999))
    val offsets = Seq(ZoneOffset.UTC, ZoneOffset.ofHours(-8), ZoneOffset.ofTotalSeconds(-3601))
    times ++ times.map(day.atTime) ++ offsets ++ offsets.map(times(2).atOffset) ++
      offsets.map(day.atTime(times(4)).atOffset) ++
      Seq(ZoneId.of("Europe/Oslo"), day.atStartOfDay(ZoneId.of("Asia/Tokyo")),
        day.atStartOfDay(offsets(1)), Year.of(-5), YearMonth.of(2024, 2), MonthDay.of(2, 29),
        Period.of(1, -2, 3), DayOfWeek.SUNDAY, Month.MAY, temporal.ChronoUnit.DAYS,
        ju.concurrent.TimeUnit.HOURS, Array(times(1), null), Array(DayOfWeek.MONDAY),
        new Text("text"), new Text, reused, new Text(Array[Byte](-1)), bytes, new IntWritable(-1),
        new LongWritable(2), new VIntWritable(3), new VLongWritable(4), new ShortWritable(5),
        new ByteWritable(6), new FloatWritable(1.5f), new DoubleWritable(2.5),
        new BooleanWritable(true), NullWritable.get, Array(new Text("a")), map,
        new ArrayWritable(classOf[Text], Array[Writable](new Text("b"))),
        UTF8String.fromString("é"), new StringBuilder("é"),
        Array(new java.lang.StringBuilder, null), Array(classOf[Text], null), ju.regex.Pattern.compile("a+"),
        ju.Currency.getInstance("EUR"), ju.TimeZone.getTimeZone("Asia/Tokyo"), Suit.Spades, Marker,
        classOf[String], classOf[Int], classOf[Integer], classOf[Array[Row]], Suit.getClass,
        Matrices.dense(1, 2, Array(1, 2)), Matrices.speye(1),
        org.apache.spark.ml.feature.LabeledPoint(1, Vectors.dense(2)),
        org.apache.spark.mllib.regression.LabeledPoint(1, org.apache.spark.mllib.linalg.Vectors.dense(2)),
        org.apache.spark.util.StatCounter(1.0), Decimal("1.5"), scala.util.Success(1),
        new ju.AbstractMap.SimpleEntry("k", 1), Array(Option(1), None),
        Array(List(1)), Array(Seq(1)),
        Array(Set(1)), Array(Map(1 -> 2)), Array(Vector(1)), Array[Iterable[Int]](List(1)), Array(Row(1)),
        Array[Either[Int, Int]](Left(1)), Array[ju.List[Int]](new ju.ArrayList[Int]))
  }

  def write(file: String, serializer: Serializer, values: Seq[Any]): Unit = {
    val out = serializer.newInstance().serializeStream(new FileOutputStream(file))
    values.foreach(out.writeObject(_))
    out.close()
  }

  def main(arguments: Array[String]): Unit = {
    ju.TimeZone.setDefault(ju.TimeZone.getTimeZone("UTC"))
    val spark = SparkSession.builder().master("local[1]").config("spark.ui.enabled", false)
      .config("spark.log.level", "ERROR").getOrCreate()
    val sets = Seq("collections" -> collections(spark), "rows" -> rows(spark), "others" -> others)
    for ((name, values) <- sets) {
      def kryo(setting: String) = new KryoSerializer(new SparkConf(false).set(setting, "false"))
      write(s"$name.kryo.bin", new KryoSerializer(new SparkConf(false)), values)
      write(s"$name.kryo-safe.bin", kryo("spark.kryo.unsafe"), values)
      write(s"$name.kryo-noref.bin", kryo("spark.kryo.referenceTracking"), values)
      write(s"$name.kryo-registered.bin", new KryoSerializer(new SparkConf(false)
        .set("spark.kryo.classesToRegister", registered.mkString(","))), values)
      Files.write(Path.of(s"$name.kryo.jsonl"), values.map(Natural.json).asJava)
      if (name != "others") write(s"$name.java.bin", new JavaSerializer(new SparkConf(false)), values)
    }
    spark.stop()
  }
}
