#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "faro/base/bytes.h"

#pragma GCC visibility push(default)

namespace faro {

/// A growing run of bytes that, unlike a vector, can be written before its size is known.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer();

  std::uint8_t* data() { return data_; }
  const std::uint8_t* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  ByteView view() const { return {data_, size_}; }

  /// Returns room for at least `bytes` after the content. `commit` says how much was written.
  std::uint8_t* room(std::size_t bytes) {
    if (capacity_ - size_ < bytes) grow(bytes);
    return data_ + size_;
  }
  void commit(std::size_t bytes) { size_ += bytes; }

  void append(ByteView bytes) {
    copy_bytes(room(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  template <class T>
  void append_le(T value) {
    store_le(room(sizeof value), value);
    size_ += sizeof value;
  }

  /// New bytes are not initialized.
  void resize(std::size_t size) {
    if (size > size_) room(size - size_);
    size_ = size;
  }
  void clear() { size_ = 0; }
  /// Removes the first `bytes`, which are at most `size()`.
  void drop_front(std::size_t bytes);

 private:
  void grow(std::size_t bytes);
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  std::uint8_t* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
