#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/abi/common.h"
#include "faro/base/bytes.h"
#include "faro/kit/boundary.h"

namespace faro::kit {

/// The host's buffer, as a plugin writes to it.
class Output {
 public:
  explicit Output(faro_buffer* buffer) : buffer_(buffer) {}

  std::uint8_t* data() const { return buffer_->data; }
  std::size_t size() const { return buffer_->size; }
  std::size_t capacity() const { return buffer_->capacity; }

  /// Returns room for at least `bytes` after the content. `commit` says how much was written.
  std::uint8_t* room(std::size_t bytes) {
    if (buffer_->capacity - buffer_->size < bytes) [[unlikely]] {
      grow(bytes);
    }
    return buffer_->data + buffer_->size;
  }
  void commit(std::size_t bytes) { buffer_->size += bytes; }

  void append(ByteView bytes) {
    copy_bytes(room(bytes.size()), bytes.data(), bytes.size());
    commit(bytes.size());
  }

 private:
  [[gnu::noinline]] void grow(std::size_t bytes) { call(buffer_->reserve, buffer_, bytes); }

  faro_buffer* buffer_;
};

}  // namespace faro::kit
