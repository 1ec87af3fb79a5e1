#include "faro/shuffle/detail/aligned_buffer.h"

#include <new>

namespace faro {
namespace {

constexpr std::size_t kAlignment = 64;

}  // namespace

void AlignedBuffer::Free::operator()(std::uint8_t* data) const {
  operator delete(data, std::align_val_t{kAlignment});
}

void AlignedBuffer::grow(std::size_t capacity) {
  if (capacity > SIZE_MAX / 2) throw std::bad_alloc();
  capacity = (capacity / kAlignment + 1) * kAlignment;
  memory_.require(capacity, "rows");
  std::unique_ptr<std::uint8_t, Free> larger(
      static_cast<std::uint8_t*>(operator new(capacity, std::align_val_t{kAlignment})));
  copy_bytes(larger.get(), data(), size_);
  data_ = std::move(larger);
}

void AlignedBuffer::reset(std::size_t keep) {
  size_ = 0;
  if (memory_.size() <= keep) return;
  data_.reset();
  memory_.try_resize(0);
}

}  // namespace faro
