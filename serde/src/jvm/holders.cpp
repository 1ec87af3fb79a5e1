#include "holders.h"

#include <algorithm>

#include "faro/serde/detail/jvm/classes.h"

namespace faro::jvm {
namespace {

using enum Holding;

constexpr Holder kHolders[] = {
    {"java.lang.StringBuilder", field, "string"},
    {"java.util.ArrayDeque", list_data},
    {"java.util.Arrays$ArrayList", field, "elements"},
    {"java.util.Arrays$ArrayList", field, "a"},
    {"java.util.CollSer", java_proxy},
    {"java.util.Collections$EmptyList", list_fields, "", false},
    {"java.util.Collections$EmptyMap", map_fields, "", false},
    {"java.util.Collections$EmptySet", list_fields, "", false},
    {"java.util.Collections$SingletonList", list_fields, "", false},
    {"java.util.Collections$SingletonMap", map_fields, "", false},
    {"java.util.Collections$SingletonSet", list_fields, "", false},
    {"java.util.Collections$Unmodifiable*", field, "c"},
    {"java.util.Collections$Unmodifiable*", field, "m"},
    {"java.util.HashSet", list_data},
    {"java.util.Hashtable", map_data},
    {"java.util.LinkedHashMap", map_data},
    {"java.util.LinkedHashSet", list_data},
    {"java.util.LinkedList", list_data},
    {"java.util.PriorityQueue", field, "elements"},
    {"java.util.PriorityQueue", list_data},
    {"java.util.TreeMap", field, "entries"},
    {"java.util.TreeMap", map_data},
    {"java.util.TreeSet", field, "elements"},
    {"java.util.TreeSet", list_data},
    {"java.util.concurrent.ConcurrentHashMap", map_data},
    {"java.util.concurrent.CopyOnWriteArrayList", list_data},
    {"org.apache.hadoop.io.ArrayWritable", field, "values"},
    {"org.apache.hadoop.io.BooleanWritable", field, "value"},
    {"org.apache.hadoop.io.ByteWritable", field, "value"},
    {"org.apache.hadoop.io.BytesWritable", bytes},
    {"org.apache.hadoop.io.DoubleWritable", field, "value"},
    {"org.apache.hadoop.io.FloatWritable", field, "value"},
    {"org.apache.hadoop.io.IntWritable", field, "value"},
    {"org.apache.hadoop.io.LongWritable", field, "value"},
    {"org.apache.hadoop.io.NullWritable", nothing},
    {"org.apache.hadoop.io.ShortWritable", field, "value"},
    {"org.apache.hadoop.io.Text", text},
    {"org.apache.hadoop.io.VIntWritable", field, "value"},
    {"org.apache.hadoop.io.VLongWritable", field, "value"},
    {"org.apache.spark.api.java.JavaUtils$SerializableMapWrapper", field, "underlying"},
    {"org.apache.spark.sql.catalyst.expressions.GenericInternalRow", field, "values"},
    {"org.apache.spark.sql.catalyst.expressions.GenericRow", field, "values", false},
    {"org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema", field, "values"},
    {"org.apache.spark.unsafe.types.UTF8String", text},
    {"org.apache.spark.util.collection.CompactBuffer", compact_buffer},
    {"scala.collection.MapOps$KeySet", keys},
    {"scala.collection.convert.JavaCollectionWrappers$*", field, "underlying"},
    {"scala.collection.generic.DefaultSerializationProxy", scala_proxy},
    {"scala.collection.immutable.ArraySeq$of*", field, "unsafeArray"},
    {"scala.collection.immutable.BitSet$BitSet*", bit_gaps},
    {"scala.collection.immutable.BitSet$SerializationProxy", bit_words},
    {"scala.collection.immutable.HashMap$HashKeySet", keys},
    {"scala.collection.immutable.Map$Map*", map_fields},
    {"scala.collection.immutable.NumericRange$*", range},
    {"scala.collection.immutable.Range$*", range},
    {"scala.collection.immutable.Set$Set*", list_fields},
    {"scala.collection.immutable.TreeMap", field, "entries"},
    {"scala.collection.immutable.TreeSet", field, "elements"},
    {"scala.collection.immutable.Vector*", vector},
    {"scala.collection.immutable.WrappedString", field, "self"},
    {"scala.collection.mutable.ArraySeq$of*", field, "array"},
    {"scala.collection.mutable.BitSet$SerializationProxy", bit_words},
    {"scala.collection.mutable.StringBuilder", field, "underlying"},
    {"scala.runtime.ModuleSerializationProxy", scala_object},
};

}  // namespace

const Holder* find_holder(std::string_view class_name, const Holder* after) {
  const Holder* found =
      std::find_if(after != nullptr ? after + 1 : std::begin(kHolders), std::end(kHolders),
                   [&](const Holder& row) { return class_matches(row.name, class_name); });
  return found != std::end(kHolders) ? found : nullptr;
}

}  // namespace faro::jvm
