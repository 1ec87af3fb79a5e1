#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "faro/serde/detail/jvm/fixed.h"
#include "faro/serde/detail/jvm/mapping.h"
#include "faro/serde/detail/jvm/stream.h"

namespace faro::jvm {

/// One place in a type that is not flat, for a NestedCoder.
struct Place {
  enum class Role : std::uint8_t {
    number,
    string,
    null,
    constant,
    bytes,
    numbers,
    members,   ///< A tuple or a record, whose `inner` are its fields.
    sequence,  ///< A list, an array of strings or a map. Each element has all of `inner`.
    optional,
    stand_in,
  };
  static constexpr std::size_t kNoClass = SIZE_MAX;

  Role role = Role::null;
  const faro_type* type = nullptr;
  std::size_t offset = 0;  ///< In the object or the element that holds it.
  Node node{};             ///< Its value's kind and class. Only a tuple has its size.
  std::vector<Place> inner{};
  std::size_t stand_in = 0;  ///< Its number among those of the type.

  // The format sets these, and puts `inner` into the order of its stream.
  Fixed head{};                        ///< What announces a value, but for its class.
  std::size_t class_index = kNoClass;  ///< Among the classes that a stream must introduce.
  std::uint8_t null = 0;               ///< The byte for null, with which no value starts.
};

/// The places of a record's top-level objects.
struct Nested {
  /// Nothing for a type that holds itself or a Value, or that is very large.
  static std::optional<Nested> of(const std::vector<Member>& parts, std::size_t stride);

  std::vector<Place> places;
  std::vector<const faro_type*> stand_ins;
  std::size_t stride = 0;
};

/// Throws bad_data if the enum has no constant of the object's value.
std::size_t ordinal_of(const faro_type& enumeration, const void* object);

}  // namespace faro::jvm
