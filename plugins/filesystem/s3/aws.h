#pragma once

#include <aws/common/byte_buf.h>

#include <memory>
#include <string>
#include <string_view>

#include "faro/base/error.h"

/// Amazon's C libraries, as C++ sees them.
namespace faro::s3 {

template <auto Release>
struct Releaser {
  template <class Object>
  void operator()(Object* object) const {
    Release(object);
  }
};

template <class Object, auto Release>
using Owned = std::unique_ptr<Object, Releaser<Release>>;

inline aws_byte_cursor cursor_of(std::string_view text) {
  return aws_byte_cursor_from_array(text.data(), text.size());
}

inline std::string_view text_of(aws_byte_cursor cursor) {
  return {reinterpret_cast<const char*>(cursor.ptr), cursor.len};
}

[[noreturn]] inline void throw_last_error(std::string_view what) {
  throw Error(ErrorCode::io, std::string(what) + ": " + aws_error_str(aws_last_error()));
}

inline void check(int result) {
  if (result != AWS_OP_SUCCESS) throw_last_error("the S3 client has failed");
}

template <class Object>
Object* made(Object* object) {
  if (object == nullptr) throw_last_error("the S3 client has failed");
  return object;
}

/// What `fill` appends to a buffer that starts with this capacity.
template <class Fill>
std::string filled(std::size_t capacity, const Fill& fill) {
  aws_byte_buf buffer{};
  check(aws_byte_buf_init(&buffer, aws_default_allocator(), capacity));
  const Owned<aws_byte_buf, aws_byte_buf_clean_up> owner(&buffer);
  check(fill(&buffer));
  return std::string(text_of(aws_byte_cursor_from_buf(&buffer)));
}

}  // namespace faro::s3
