#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "wire.h"

namespace faro::java {

/// The classes of the JDK and of Scala 2.13 that a graph has kinds of its own for.
class Library {
 public:
  static const Library& get();

  const Class& box(Kind number) const { return *boxes_[index(number)]; }
  const Class& array_of(Kind number) const { return *arrays_[index(number)]; }
  /// Throws for a size that Scala has no tuple of.
  const Class& tuple(std::size_t size) const;
  const Class& array_list() const { return *array_list_; }
  const Class& hash_map() const { return *hash_map_; }
  const Class& enum_base() const { return *enum_base_; }

  /// What an object of a stream's class becomes: a number, a list, a map or Kind::object.
  Kind kind_of(const Class& type) const;
  /// The class's own, or for an array the one that a JVM computes, where that is known.
  static std::int64_t uid_of(const Class& type);

 private:
  Library();
  static std::size_t index(Kind number) { return static_cast<std::size_t>(number) - 1; }

  ClassPool pool_;
  std::array<const Class*, 8> boxes_{};
  std::array<const Class*, 8> arrays_{};
  std::array<const Class*, kMaxTuple> tuples_{};
  const Class* array_list_;
  const Class* hash_map_;
  const Class* enum_base_;
};

}  // namespace faro::java
