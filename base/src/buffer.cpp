#include "faro/base/buffer.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <new>

namespace faro {

Buffer::~Buffer() { std::free(data_); }

void Buffer::grow(std::size_t bytes) {
  if (bytes > std::numeric_limits<std::size_t>::max() / 2 - size_) throw std::bad_alloc();
  const std::size_t capacity =
      std::max({size_ + bytes, capacity_ + capacity_ / 2, std::size_t{64}});
  // realloc moves a large buffer by remapping it, without a copy.
  void* data = std::realloc(data_, capacity);
  if (data == nullptr) throw std::bad_alloc();
  data_ = static_cast<std::uint8_t*>(data);
  capacity_ = capacity;
}

void Buffer::drop_front(std::size_t bytes) {
  if (bytes == 0) return;
  size_ -= bytes;
  std::memmove(data_, data_ + bytes, size_);
}

}  // namespace faro
