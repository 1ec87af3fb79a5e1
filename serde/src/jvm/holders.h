#pragma once

#include <cstdint>
#include <string_view>

namespace faro::jvm {

/// How an object holds its contents.
enum class Holding : std::uint8_t {
  field,           ///< They are one field.
  nothing,         ///< They are null.
  text,            ///< UTF-8, at the start of a byte array.
  bytes,           ///< At the start of a byte array.
  list_fields,     ///< Each field is an element.
  map_fields,      ///< By name, the keys are the first half of the fields.
  keys,            ///< Those of the map that it belongs to.
  list_data,       ///< They follow the last block that its writeObject wrote.
  map_data,        ///< The same, with keys and values in turn.
  scala_proxy,     ///< The same, in what a Scala collection writes in its own place.
  java_proxy,      ///< The same, for List.of and its like.
  scala_object,    ///< It names a Scala object, which may be an empty collection.
  range,           ///< A start, an end and a step.
  vector,          ///< Trees of arrays.
  compact_buffer,  ///< Two fields and an array.
  bit_gaps,        ///< The largest member, and then the distances between the members.
  bit_words,       ///< A count and that many words of bits, as data.
};

/// A class whose objects stand for a collection, a string or a number.
struct Holder {
  std::string_view name;  ///< A final `*` stands for any ending.
  Holding holding;
  std::string_view field{};  ///< For Holding::field.
  /// False where JSON has always had the object's fields, on which scripts may rely.
  bool printed = true;
};

/// A class that the two serializers store differently has a row for each.
const Holder* find_holder(std::string_view class_name, const Holder* after = nullptr);

}  // namespace faro::jvm
