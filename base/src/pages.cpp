#include "faro/base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <limits>
#include <new>

#include "faro/base/bytes.h"

namespace faro {
namespace {

constexpr std::size_t kHugePage = 2 * kMiB;
constexpr std::align_val_t kCacheLine{64};

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

// The kernel uses a huge page only for an aligned range, so map more and trim both ends.
std::uint8_t* map_aligned(std::size_t size) {
  if (size > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
  size = round_up(size, static_cast<std::size_t>(getpagesize()));
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t head = round_up(address, kHugePage) - address;
  std::uint8_t* data = static_cast<std::uint8_t*>(mapped) + head;
  if (head > 0) munmap(mapped, head);
  munmap(data + size, kHugePage - head);
  madvise(data, size, MADV_HUGEPAGE);
  return data;
}

}  // namespace

Pages::Pages(std::size_t size) : size_(size) {
  if (size >= kHugePage) {
    data_ = map_aligned(size);
  } else {
    data_ = static_cast<std::uint8_t*>(operator new(size, kCacheLine));
    std::memset(data_, 0, size);
  }
}

Pages::~Pages() {
  if (size_ >= kHugePage) {
    munmap(data_, size_);
  } else {
    operator delete(data_, kCacheLine);
  }
}

}  // namespace faro
