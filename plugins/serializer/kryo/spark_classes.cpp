#include "known_classes.h"

namespace faro::kryo {
namespace {

constexpr KnownClass kSparkFields[] = {
    {"org.apache.hadoop.io.ArrayWritable", false, "valueClass Class, values"},
    {"org.apache.hadoop.io.BooleanWritable", false, "value Z"},
    {"org.apache.hadoop.io.ByteWritable", false, "value B"},
    {"org.apache.hadoop.io.BytesWritable", false, "bytes [B, size I"},
    {"org.apache.hadoop.io.DoubleWritable", false, "value D"},
    {"org.apache.hadoop.io.FloatWritable", false, "value F"},
    {"org.apache.hadoop.io.IntWritable", false, "value I"},
    {"org.apache.hadoop.io.LongWritable", false, "value J"},
    {"org.apache.hadoop.io.MD5Hash", false, "digest [B"},
    {"org.apache.hadoop.io.ShortWritable", false, "value S"},
    {"org.apache.hadoop.io.Text", false, "bytes [B, length I, textLength I"},
    {"org.apache.hadoop.io.VIntWritable", false, "value I"},
    {"org.apache.hadoop.io.VLongWritable", false, "value J"},
    {"org.apache.spark.api.java.Optional", true, "value"},
    {"org.apache.spark.ml.feature.LabeledPoint", false, "features, label D"},
    {"org.apache.spark.ml.linalg.DenseMatrix", false,
     "isTransposed Z, numCols I, numRows I, values [D"},
    {"org.apache.spark.ml.linalg.DenseVector", false, "values [D"},
    {"org.apache.spark.ml.linalg.SparseMatrix", false,
     "colPtrs [I, isTransposed Z, numCols I, numRows I, rowIndices [I, values [D"},
    {"org.apache.spark.ml.linalg.SparseVector", false, "indices [I, size I, values [D"},
    {"org.apache.spark.mllib.linalg.DenseMatrix", false,
     "isTransposed Z, numCols I, numRows I, values [D"},
    {"org.apache.spark.mllib.linalg.DenseVector", false, "values [D"},
    {"org.apache.spark.mllib.linalg.SparseMatrix", false,
     "colPtrs [I, isTransposed Z, numCols I, numRows I, rowIndices [I, values [D"},
    {"org.apache.spark.mllib.linalg.SparseVector", false, "indices [I, size I, values [D"},
    {"org.apache.spark.mllib.recommendation.Rating", false, "product I, rating D, user I"},
    {"org.apache.spark.mllib.regression.LabeledPoint", false, "features, label D"},
    {"org.apache.spark.sql.catalyst.expressions.GenericInternalRow", false, "values"},
    {"org.apache.spark.sql.catalyst.expressions.GenericRow", false, "values [Ljava/lang/Object;"},
    {"org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema", false, "schema, values"},
    {"org.apache.spark.sql.types.ArrayType", false, "containsNull Z, elementType"},
    {"org.apache.spark.sql.types.CharType", false, "collationId I, constraint, length I"},
    {"org.apache.spark.sql.types.DayTimeIntervalType", false,
     "endField B, startField B, typeName String"},
    {"org.apache.spark.sql.types.Decimal", true,
     "decimalVal Lscala/math/BigDecimal;, org$apache$spark$sql$types$Decimal$$_precision I, "
     "org$apache$spark$sql$types$Decimal$$_scale I, org$apache$spark$sql$types$Decimal$$longVal J"},
    {"org.apache.spark.sql.types.DecimalType", false, "precision I, scale I"},
    {"org.apache.spark.sql.types.FixedLength", false, "length I"},
    {"org.apache.spark.sql.types.Geography", true, "srid I, value [B"},
    {"org.apache.spark.sql.types.GeographyType", false, "algorithm, crs String, srid I"},
    {"org.apache.spark.sql.types.Geometry", true, "srid I, value [B"},
    {"org.apache.spark.sql.types.GeometryType", false, "crs String, srid I"},
    {"org.apache.spark.sql.types.MapType", false, "keyType, valueContainsNull Z, valueType"},
    {"org.apache.spark.sql.types.MaxLength", false, "length I"},
    {"org.apache.spark.sql.types.Metadata", false, "_hashCode I, bitmap$0 Z, map"},
    {"org.apache.spark.sql.types.ObjectType", false, "cls Class"},
    {"org.apache.spark.sql.types.PythonUserDefinedType", false,
     "pyUDT String, serializedPyClass String, sqlType"},
    {"org.apache.spark.sql.types.StringType", false, "collationId I, constraint"},
    {"org.apache.spark.sql.types.StructField", false,
     "bitmap$0 B, collationMetadata, dataType, metadata, name String, nullDDL String, nullable Z"},
    {"org.apache.spark.sql.types.StructType", false,
     "_hashCode I, bitmap$0 B, fieldNamesSet, fields, nameToField, nameToIndex, "
     "nameToIndexCaseInsensitive"},
    {"org.apache.spark.sql.types.TimeType", false, "precision I"},
    {"org.apache.spark.sql.types.VarcharType", false, "collationId I, constraint, length I"},
    {"org.apache.spark.sql.types.YearMonthIntervalType", false,
     "endField B, startField B, typeName String"},
    {"org.apache.spark.unsafe.types.CalendarInterval", true, "days I, microseconds J, months I"},
    {"org.apache.spark.unsafe.types.VariantVal", false, "metadata [B, value [B"},
    {"org.apache.spark.util.StatCounter", false, "m2 D, maxValue D, minValue D, mu D, n J"},
    {"org.apache.spark.util.collection.CompactBuffer", false,
     "element0, element1, evidence$1, org$apache$spark$util$collection$CompactBuffer$$curSize I, "
     "otherElements"},
};

}  // namespace

std::span<const KnownClass> spark_classes() { return kSparkFields; }

}  // namespace faro::kryo
