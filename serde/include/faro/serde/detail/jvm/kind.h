#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/abi/value.h"

#pragma GCC visibility push(default)

/// The JVM's model of data, which Value and the serializers for a JVM share. Nothing in it recurses
/// on data, so no input can overflow the stack.
namespace faro::jvm {

/// What a value is to a JVM. See faro/abi/value.h.
enum class Kind : std::uint8_t {
  null = FARO_VALUE_NULL,
  boolean = FARO_VALUE_BOOL,
  i8 = FARO_VALUE_I8,
  i16 = FARO_VALUE_I16,
  i32 = FARO_VALUE_I32,
  i64 = FARO_VALUE_I64,
  f32 = FARO_VALUE_F32,
  f64 = FARO_VALUE_F64,
  char16 = FARO_VALUE_CHAR16,
  string = FARO_VALUE_STRING,
  constant = FARO_VALUE_CONSTANT,  ///< Of an enum.
  class_object = FARO_VALUE_CLASS,
  numbers = FARO_VALUE_NUMBERS,  ///< An array of a primitive type, such as byte[].
  array = FARO_VALUE_ARRAY,      ///< An array of objects.
  tuple = FARO_VALUE_TUPLE,
  list = FARO_VALUE_LIST,
  map = FARO_VALUE_MAP,
  object = FARO_VALUE_OBJECT,
  data = FARO_VALUE_DATA,
  block = FARO_VALUE_BLOCK,
};

constexpr bool is_number(Kind kind) { return kind >= Kind::boolean && kind <= Kind::char16; }
constexpr bool has_identity(Kind kind) { return kind >= Kind::numbers && kind <= Kind::object; }
constexpr bool has_children(Kind kind) { return kind >= Kind::array && kind <= Kind::data; }

/// One of the JVM's primitive types.
struct Primitive {
  char code;  ///< In a signature.
  std::uint8_t width;
  const char* name;
  const char* box;
};

inline constexpr Primitive kPrimitives[] = {
    {'Z', 1, "boolean", "java.lang.Boolean"}, {'B', 1, "byte", "java.lang.Byte"},
    {'S', 2, "short", "java.lang.Short"},     {'I', 4, "int", "java.lang.Integer"},
    {'J', 8, "long", "java.lang.Long"},       {'F', 4, "float", "java.lang.Float"},
    {'D', 8, "double", "java.lang.Double"},   {'C', 2, "char", "java.lang.Character"}};

constexpr const Primitive& primitive(Kind number) {
  return kPrimitives[static_cast<std::size_t>(number) - 1];
}

/// The number that a signature's letter stands for, or Kind::null.
constexpr Kind number_of(char code) {
  for (std::uint8_t kind = FARO_VALUE_BOOL; kind <= FARO_VALUE_CHAR16; ++kind) {
    if (primitive(Kind{kind}).code == code) return Kind{kind};
  }
  return Kind::null;
}

/// The most elements of an array or a collection, and the most bytes of a string.
inline constexpr std::size_t kMaxLength = 0x7fffffff;
/// How deep a Value may nest.
inline constexpr std::size_t kMaxDepth = FARO_VALUE_MAX_DEPTH;
/// How deep an object of a C++ type may nest. Its destructor recurses.
inline constexpr std::size_t kMaxTypedDepth = 1000;
/// Scala's last tuple is Tuple22.
inline constexpr std::size_t kMaxTuple = 22;

}  // namespace faro::jvm

#pragma GCC visibility pop
