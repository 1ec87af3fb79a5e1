#pragma once

#include <cstdint>
#include <span>
#include <string_view>

/// What faro knows of the classes of the JDK, Scala, Hadoop and Spark 4.1.2 without being told.
namespace faro::kryo {

/// How a field is written.
enum class Coding : std::uint8_t {
  usual,
  positive,  ///< A number whose varint has no zigzag.
  fixed,     ///< A number that is never a varint.
  bare,      ///< A string or a byte array with neither tag nor marker.
  text,      ///< A bare string that is all of its object, and is null if that is.
  sized,     ///< A byte array after a length of fixed width.
  untagged,  ///< A value with no tag, and with a marker only if references are tracked.
  tag,       ///< A class, as just its tag.
  wrapped,   ///< A usual value that is a collection.
  clock,     ///< An hour, with the three fields after it. It leaves out the last if they are 0.
  offset,    ///< Seconds from UTC, in a byte where they are quarters of an hour.
  manifest,  ///< The positive number of one of Scala's fixed manifests.
  gaps,      ///< Positive numbers: one more than the field `size` says, unless that is 0.
  // The content of a collection, with neither tag nor marker.
  java_list,
  java_map,
  scala_list,
  counted_list,  ///< The field `size` has its size.
  counted_map,
};

struct KnownClass {
  std::string_view name;  ///< A final `*` stands for any ending.
  bool is_final;
  /// Such as "size I, values [D, next". A field's name is followed by its signature, or `String` or
  /// `Class`, unless it has a tag. A last word may name a Coding.
  std::string_view fields;
  /// As in Builtin.
  bool lost_if_registered = false;
};

/// A class that Kryo writes field by field, in the order of their names. Null if there is none.
const KnownClass* find_fields(std::string_view name);
/// Those of them that belong to Hadoop and Spark.
std::span<const KnownClass> spark_classes();
/// A class with code of its own, which writes these fields in this order.
const KnownClass* find_parts(std::string_view name);
/// An enum, with its constants in place of fields.
const KnownClass* find_enum(std::string_view name);

}  // namespace faro::kryo
