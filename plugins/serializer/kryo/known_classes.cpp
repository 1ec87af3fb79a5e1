#include "known_classes.h"

#include <algorithm>
#include <span>

#include "faro/serde/detail/jvm/classes.h"

namespace faro::kryo {
namespace {

constexpr KnownClass kParts[] = {
    {"java.lang.StringBuilder", true, "string String text"},
    {"java.math.BigDecimal", false, "unscaled [B bare, scale I"},
    {"java.math.BigInteger", false, "value [B bare"},
    {"java.net.URI", true, "string String bare"},
    {"java.sql.Date", false, "time J positive"},
    {"java.sql.Time", false, "time J positive"},
    {"java.sql.Timestamp", false, "time J positive, nanos I positive"},
    {"java.time.Duration", true, "seconds J fixed, nanos I positive"},
    {"java.time.Instant", true, "seconds J positive, nanos I positive"},
    {"java.time.LocalDate", true, "year I positive, month B, day B"},
    {"java.time.LocalDateTime", true,
     "year I positive, month B, day B, hour B clock, minute B, second B, nano I"},
    {"java.time.LocalTime", true, "hour B clock, minute B, second B, nano I"},
    {"java.time.MonthDay", true, "month B, day B"},
    {"java.time.OffsetDateTime", true,
     "year I positive, month B, day B, hour B clock, minute B, second B, nano I, offset I offset"},
    {"java.time.OffsetTime", true, "hour B clock, minute B, second B, nano I, offset I offset"},
    {"java.time.Period", true, "years I positive, months I positive, days I positive"},
    {"java.time.Year", true, "year I positive"},
    {"java.time.YearMonth", true, "year I positive, month B"},
    {"java.time.ZoneId", false, "id String bare"},
    {"java.time.ZoneOffset", true, "totalSeconds I offset"},
    {"java.time.ZoneRegion", true, "id String bare"},
    {"java.time.ZonedDateTime", true,
     "year I positive, month B, day B, hour B clock, minute B, second B, nano I, zone String bare"},
    {"java.util.Arrays$ArrayList", false, "size I positive, type Class tag, elements counted_list"},
    {"java.util.Collections$SingletonList", false, "element"},
    {"java.util.Collections$SingletonMap", false, "k, v"},
    {"java.util.Collections$SingletonSet", false, "element"},
    {"java.util.Collections$UnmodifiableCollection", false, "c"},
    {"java.util.Collections$UnmodifiableList", false, "c"},
    {"java.util.Collections$UnmodifiableMap", false, "m"},
    {"java.util.Collections$UnmodifiableRandomAccessList", false, "c"},
    {"java.util.Collections$UnmodifiableSet", false, "c"},
    {"java.util.Collections$UnmodifiableSortedMap", false, "m"},
    {"java.util.Collections$UnmodifiableSortedSet", false, "c"},
    {"java.util.Currency", true, "currencyCode String text"},
    {"java.util.Date", false, "time J positive"},
    {"java.util.Optional", true, "value"},
    {"java.util.PriorityQueue", false, "comparator, elements scala_list"},
    {"java.util.TreeMap", false, "comparator, entries java_map"},
    {"java.util.TreeSet", false, "comparator, elements java_list"},
    {"java.util.UUID", true, "mostSigBits J, leastSigBits J"},
    {"java.util.regex.Pattern", true, "pattern String bare"},
    {"org.apache.spark.unsafe.types.UTF8String", true, "bytes [B sized"},
    {"scala.Enumeration$Val", false, "enumeration, id I fixed", true},
    {"scala.Symbol", true, "name String bare"},
    {"scala.collection.convert.JavaCollectionWrappers$IterableWrapper", false, "underlying"},
    {"scala.collection.convert.JavaCollectionWrappers$JListWrapper", false, "underlying wrapped"},
    {"scala.collection.convert.JavaCollectionWrappers$JMapWrapper", false, "underlying wrapped"},
    {"scala.collection.convert.JavaCollectionWrappers$MapWrapper", false,
     "scala$collection$convert$JavaCollectionWrappers$MapWrapper$$underlying wrapped"},
    {"scala.collection.immutable.BitSet$BitSet*", false, "size I positive, gaps [I gaps", true},
    {"scala.collection.immutable.TreeMap", true, "size I positive, ordering, entries counted_map",
     true},
    {"scala.collection.immutable.TreeSet", true, "size I positive, ordering, elements counted_list",
     true},
    {"scala.collection.mutable.ArraySeq$of*", true, "elementType Class untagged, array", true},
    {"scala.math.BigDecimal", true, "bigDecimal Ljava/math/BigDecimal;"},
    {"scala.reflect.ManifestFactory$*", false, "number I manifest", true},
    {"sun.util.calendar.ZoneInfo", false, "id String bare"},
};

constexpr KnownClass kEnums[] = {
    {"java.math.RoundingMode", true,
     "UP, DOWN, CEILING, FLOOR, HALF_UP, HALF_DOWN, HALF_EVEN, UNNECESSARY"},
    {"java.time.DayOfWeek", true, "MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY"},
    {"java.time.Month", true,
     "JANUARY, FEBRUARY, MARCH, APRIL, MAY, JUNE, JULY, AUGUST, SEPTEMBER, OCTOBER, NOVEMBER, "
     "DECEMBER"},
    {"java.time.temporal.ChronoUnit", true,
     "NANOS, MICROS, MILLIS, SECONDS, MINUTES, HOURS, HALF_DAYS, DAYS, WEEKS, MONTHS, YEARS, "
     "DECADES, CENTURIES, MILLENNIA, ERAS, FOREVER"},
    {"java.util.Comparators$NaturalOrderComparator", true, "INSTANCE"},
    {"java.util.concurrent.TimeUnit", true,
     "NANOSECONDS, MICROSECONDS, MILLISECONDS, SECONDS, MINUTES, HOURS, DAYS"},
};

constexpr KnownClass kFields[] = {
    {"java.util.AbstractMap$SimpleEntry", false, "key, value"},
    {"java.util.AbstractMap$SimpleImmutableEntry", false, "key, value"},
    {"java.util.Collections$ReverseComparator2", false, "cmp"},
    {"java.util.concurrent.atomic.AtomicInteger", false, "value I"},
    {"java.util.concurrent.atomic.AtomicLong", false, "value J"},
    {"scala.Some", true, "value"},
    {"scala.collection.MapOps$KeySet", false, "$outer"},
    {"scala.collection.convert.JavaCollectionWrappers$JCollectionWrapper", false, "underlying"},
    {"scala.collection.convert.JavaCollectionWrappers$JIterableWrapper", false, "underlying"},
    {"scala.collection.convert.JavaCollectionWrappers$SeqWrapper", false, "underlying"},
    {"scala.collection.immutable.ArraySeq$ofBoolean", true, "unsafeArray [Z"},
    {"scala.collection.immutable.ArraySeq$ofByte", true, "unsafeArray [B"},
    {"scala.collection.immutable.ArraySeq$ofChar", true, "unsafeArray [C"},
    {"scala.collection.immutable.ArraySeq$ofDouble", true, "unsafeArray [D"},
    {"scala.collection.immutable.ArraySeq$ofFloat", true, "unsafeArray [F"},
    {"scala.collection.immutable.ArraySeq$ofInt", true, "unsafeArray [I"},
    {"scala.collection.immutable.ArraySeq$ofLong", true, "unsafeArray [J"},
    {"scala.collection.immutable.ArraySeq$ofRef", true, "unsafeArray [Ljava/lang/Object;"},
    {"scala.collection.immutable.ArraySeq$ofShort", true, "unsafeArray [S"},
    {"scala.collection.immutable.ArraySeq$ofUnit", true, "unsafeArray [Lscala/runtime/BoxedUnit;"},
    {"scala.collection.immutable.HashMap$HashKeySet", true, "$outer"},
    {"scala.collection.immutable.NumericRange$Exclusive", false,
     "bitmap$0 B, end, hashCode I, isEmpty Z, isInclusive Z, length I, num, "
     "scala$collection$immutable$NumericRange$$num, start, step"},
    {"scala.collection.immutable.NumericRange$Inclusive", false,
     "bitmap$0 B, end, hashCode I, isEmpty Z, isInclusive Z, length I, num, "
     "scala$collection$immutable$NumericRange$$num, start, step"},
    {"scala.collection.immutable.Range$Exclusive", true,
     "end I, isEmpty Z, scala$collection$immutable$Range$$lastElement I, "
     "scala$collection$immutable$Range$$numRangeElements I, start I, step I"},
    {"scala.collection.immutable.Range$Inclusive", true,
     "end I, isEmpty Z, scala$collection$immutable$Range$$lastElement I, "
     "scala$collection$immutable$Range$$numRangeElements I, start I, step I"},
    {"scala.collection.immutable.Vector2", true, "data2, len1 I, length0 I, prefix1, suffix1"},
    {"scala.collection.immutable.Vector3", true,
     "data3, len1 I, len12 I, length0 I, prefix1, prefix2, suffix1, suffix2"},
    {"scala.collection.immutable.Vector4", true,
     "data4, len1 I, len12 I, len123 I, length0 I, prefix1, prefix2, prefix3, suffix1, suffix2, "
     "suffix3"},
    {"scala.collection.immutable.Vector5", true,
     "data5, len1 I, len12 I, len123 I, len1234 I, length0 I, prefix1, prefix2, prefix3, prefix4, "
     "suffix1, suffix2, suffix3, suffix4"},
    {"scala.collection.immutable.Vector6", true,
     "data6, len1 I, len12 I, len123 I, len1234 I, len12345 I, length0 I, prefix1, prefix2, "
     "prefix3, prefix4, prefix5, suffix1, suffix2, suffix3, suffix4, suffix5"},
    {"scala.collection.immutable.WrappedString", true,
     "scala$collection$immutable$WrappedString$$self String"},
    {"scala.collection.mutable.ArraySeq$ofBoolean", true, "array [Z"},
    {"scala.collection.mutable.ArraySeq$ofByte", true, "array [B"},
    {"scala.collection.mutable.ArraySeq$ofChar", true, "array [C"},
    {"scala.collection.mutable.ArraySeq$ofDouble", true, "array [D"},
    {"scala.collection.mutable.ArraySeq$ofFloat", true, "array [F"},
    {"scala.collection.mutable.ArraySeq$ofInt", true, "array [I"},
    {"scala.collection.mutable.ArraySeq$ofLong", true, "array [J"},
    {"scala.collection.mutable.ArraySeq$ofRef", true, "array"},
    {"scala.collection.mutable.ArraySeq$ofShort", true, "array [S"},
    {"scala.collection.mutable.ArraySeq$ofUnit", true, "array [Lscala/runtime/BoxedUnit;"},
    {"scala.collection.mutable.StringBuilder", true, "underlying Ljava/lang/StringBuilder;"},
    {"scala.math.BigInt", true, "_bigInteger Ljava/math/BigInteger;, _long J"},
    {"scala.math.Ordering$Reverse", true, "outer"},
    {"scala.math.Ordering$Tuple2Ordering", true, "ord1, ord2"},
    {"scala.math.Ordering$Tuple3Ordering", true, "ord1, ord2, ord3"},
    {"scala.math.Ordering$Tuple4Ordering", true, "ord1, ord2, ord3, ord4"},
    {"scala.math.Ordering$Tuple5Ordering", true, "ord1, ord2, ord3, ord4, ord5"},
    {"scala.reflect.ClassTag$GenericClassTag", false, "runtimeClass Class"},
    {"scala.reflect.ManifestFactory$DoubleManifest", true, "toString String"},
    {"scala.reflect.ManifestFactory$IntManifest", true, "toString String"},
    {"scala.reflect.ManifestFactory$LongManifest", true, "toString String"},
    {"scala.util.Left", true, "value"},
    {"scala.util.Right", true, "value"},
    {"scala.util.Success", true, "value"},
};

// Most are abstract. An array of one can be read, since the class is known not to be final.
constexpr KnownClass kWithoutFields[] = {
    {"java.io.Serializable", false, ""},
    {"java.lang.CharSequence", false, ""},
    {"java.lang.Comparable", false, ""},
    {"java.lang.Iterable", false, ""},
    {"java.lang.Number", false, ""},
    {"java.lang.Object", false, ""},
    {"java.lang.String$CaseInsensitiveComparator", false, ""},
    {"java.util.Collection", false, ""},
    {"java.util.Collections$ReverseComparator", false, ""},
    {"java.util.List", false, ""},
    {"java.util.Map", false, ""},
    {"java.util.Set", false, ""},
    {"org.apache.hadoop.io.NullWritable", false, ""},
    {"org.apache.hadoop.io.Writable", false, ""},
    {"org.apache.spark.ml.linalg.MatrixUDT", false, ""},
    {"org.apache.spark.ml.linalg.Vector", false, ""},
    {"org.apache.spark.ml.linalg.VectorUDT", false, ""},
    {"org.apache.spark.mllib.linalg.MatrixUDT", false, ""},
    {"org.apache.spark.mllib.linalg.Vector", false, ""},
    {"org.apache.spark.mllib.linalg.VectorUDT", false, ""},
    {"org.apache.spark.sql.Row", false, ""},
    {"org.apache.spark.sql.catalyst.InternalRow", false, ""},
    {"scala.Option", false, ""},
    {"scala.Product", false, ""},
    {"scala.collection.IndexedSeq", false, ""},
    {"scala.collection.Iterable", false, ""},
    {"scala.collection.Map", false, ""},
    {"scala.collection.Seq", false, ""},
    {"scala.collection.Set", false, ""},
    {"scala.collection.immutable.ArraySeq", false, ""},
    {"scala.collection.immutable.IndexedSeq", false, ""},
    {"scala.collection.immutable.Iterable", false, ""},
    {"scala.collection.immutable.Seq", false, ""},
    {"scala.collection.immutable.Set", false, ""},
    {"scala.util.Either", false, ""},
    {"scala.util.Try", false, ""},
};

const KnownClass* find_in(std::span<const KnownClass> rows, std::string_view name) {
  const auto found = std::ranges::find_if(
      rows, [&](const KnownClass& row) { return jvm::class_matches(row.name, name); });
  return found != rows.end() ? &*found : nullptr;
}

}  // namespace

const KnownClass* find_fields(std::string_view name) {
  const KnownClass* found =
      find_in(name.starts_with("org.apache.") ? spark_classes() : kFields, name);
  return found != nullptr ? found : find_in(kWithoutFields, name);
}

const KnownClass* find_parts(std::string_view name) { return find_in(kParts, name); }

const KnownClass* find_enum(std::string_view name) { return find_in(kEnums, name); }

}  // namespace faro::kryo
