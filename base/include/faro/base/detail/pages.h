#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)

namespace faro {

/// An allocation, aligned to a cache line. A large one is mapped on huge pages, which take 512
/// times fewer faults, and goes back to the system when it is freed, unless a PageCache keeps it.
class Pages {
 public:
  Pages() = default;
  /// All zeros.
  explicit Pages(std::size_t size) : Pages(size, Content::zeros) {}
  /// With any content.
  static Pages for_overwrite(std::size_t size) { return {size, Content::any}; }
  Pages(Pages&& other) noexcept { swap(other); }
  Pages& operator=(Pages&& other) noexcept {
    Pages(std::move(other)).swap(*this);
    return *this;
  }
  ~Pages();

  std::uint8_t* data() const { return data_; }
  std::size_t size() const { return size_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  enum class Content : std::uint8_t { zeros, any };

  Pages(std::size_t size, Content content);

  void swap(Pages& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  std::uint8_t* data_ = nullptr;
  std::size_t size_ = 0;
};

/// While it lives, its thread keeps freed Pages and hands them out again for the same size. Memory
/// that is new from the system costs faults and clearing, and is cold. A thread has at most one.
class PageCache {
 public:
  /// It keeps at most `limit` bytes, which no budget counts.
  explicit PageCache(std::size_t limit);
  PageCache(const PageCache&) = delete;
  PageCache& operator=(const PageCache&) = delete;
  ~PageCache();

  std::size_t bytes() const { return bytes_; }

 private:
  friend class Pages;
  struct Kept {
    std::uint8_t* data;
    std::size_t size;
  };

  std::uint8_t* take(std::size_t size) noexcept;
  bool keep(Kept freed) noexcept;

  std::size_t limit_;
  std::size_t bytes_ = 0;
  std::vector<Kept> kept_;  // The oldest first.
};

}  // namespace faro

#pragma GCC visibility pop
