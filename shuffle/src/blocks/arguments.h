#pragma once

#include <span>
#include <string>

#include "faro/base/error.h"

namespace faro {

// Checks of what a caller passes. Each throws an invalid_argument error that names the argument.

[[noreturn]] inline void wrong_call(const std::string& message) {
  throw Error(ErrorCode::invalid_argument, message);
}

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) wrong_call(std::string(name) + " is NULL");
  return *pointer;
}

/// An array, which may be NULL if it is empty.
template <class T>
std::span<T> given(T* data, std::size_t count, const char* name) {
  return {count == 0 ? data : &given(data, name), count};
}

}  // namespace faro
