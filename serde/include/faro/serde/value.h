#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/serde/detail/jvm/kind.h"
#include "faro/serde/detail/jvm/tape.h"
#include "faro/serde/type_of.h"

#pragma GCC visibility push(default)

namespace faro {

/// Data whose C++ type is not known: anything that a JVM can serialize, with its shared and cyclic
/// references. It owns its encoded bytes (the tape of faro/abi/value.h), and compares by them.
///
///     const Value row = Value::tuple({"SFO", 15, Value::of(std::vector{1.5, 2.5})});
///     row.items()[1].as<int>();  // 15
///     to_json(row);              // ["SFO",15,[1.5,2.5]]
///
/// An accessor throws bad_data if the Value is of another kind.
class Value {
 public:
  /// null, boolean, i8, i16, i32, i64, f32, f64, char16, string, constant, class_object, numbers,
  /// array, tuple, list, map or object: see faro/abi/value.h.
  using Kind = jvm::Kind;

  /// Null.
  Value() = default;
  Value(std::nullptr_t) {}
  template <detail::Number T>
  Value(T number) : Value(of(number)) {}
  /// Throws if the text is not UTF-8.
  template <std::convertible_to<std::string_view> T>
  Value(const T& text) : Value(of(std::string_view(text))) {}

  /// What a JVM would see of any type that faro can serialize.
  template <class T>
  static Value of(const T& object) {
    return from_object(type_of<T>(), &object);
  }
  static Value tuple(const std::vector<Value>& items);
  static Value list(const std::vector<Value>& items);
  static Value map(const std::vector<std::pair<Value, Value>>& entries);
  static Value constant(std::string_view enum_class, std::string_view name);
  /// A field that holds a number is primitive, and any other is an Object.
  static Value object(std::string_view jvm_class,
                      const std::vector<std::pair<std::string, Value>>& fields,
                      std::int64_t serial_version_uid = 0);

  Kind kind() const;
  bool is_null() const { return bytes()[0] == FARO_VALUE_NULL; }
  /// As Class.getName gives it, or empty for null.
  std::string class_name() const;

  /// Converts by the rules of the `java` serializer.
  template <class T>
  T as() const {
    static_assert(!kHasViews<T>, "the result must own its data: use std::string or Bytes");
    T object{};
    fill(type_of<T>(), &object);
    return object;
  }
  /// A Byte, Short, Integer or Long.
  std::int64_t integer() const;
  /// The name of an enum's constant.
  std::string constant_name() const;
  /// The elements of an array, a tuple or a list.
  std::vector<Value> items() const;
  /// Of a map, in the order of the stream.
  std::vector<std::pair<Value, Value>> entries() const;
  /// Of an object, by name, with the inherited ones.
  std::vector<std::pair<std::string, Value>> fields() const;
  Value field(std::string_view name) const;

  ByteView bytes() const { return as_bytes(tape_.empty() ? std::string_view("\0", 1) : tape_); }
  /// Throws bad_data, and stays as it was, if that is no tape.
  void assign(ByteView tape) {
    jvm::check_tape(tape);
    tape_ = as_text(tape);
  }

  // Templates, so that no conversion to Value makes other types comparable.
  template <std::same_as<Value> T>
  friend bool operator==(const T& a, const T& b) {
    return as_text(a.bytes()) == as_text(b.bytes());
  }
  template <std::same_as<Value> T>
  friend std::strong_ordering operator<=>(const T& a, const T& b) {
    return as_text(a.bytes()) <=> as_text(b.bytes());
  }

 private:
  class [[gnu::visibility("hidden")]] Nodes;

  static Value from_object(const faro_type& type, const void* object);
  void fill(const faro_type& type, void* object) const;

  std::string tape_;
};

/// One line of JSON, in the form that docs/serializers.md gives. Throws bad_data if shared arrays
/// and collections, which it prints each time, expand beyond the limit.
std::string to_json(const Value& value);

}  // namespace faro

template <>
struct std::hash<faro::Value> {
  std::size_t operator()(const faro::Value& value) const { return faro::hash(value); }
};

#pragma GCC visibility pop
