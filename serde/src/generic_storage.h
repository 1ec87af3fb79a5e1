#pragma once

#include <cstddef>

#include "faro/abi/type.h"

namespace faro {

/// A type that has no C++ counterpart. Its objects start as zeros and can be moved as bytes.
struct GenericType : faro_type {
  /// Whether its objects can hold memory of their own.
  bool owns = false;
};

/// What a string, a list, an optional or a map is in such an object.
struct Allocation {
  void* data;
  std::size_t size;
  std::size_t capacity;  ///< 0 if `data` belongs to another allocation.
};

/// Sets the functions that the type's kind has. All types that it reaches must be generic too.
void add_generic_functions(GenericType& type);

}  // namespace faro
