#include "faro/base/detail/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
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

std::uint8_t* allocate(std::size_t size) {
  return size >= kHugePage ? map_aligned(size)
                           : static_cast<std::uint8_t*>(operator new(size, kCacheLine));
}

void release(std::uint8_t* data, std::size_t size) noexcept {
  if (size >= kHugePage) {
    munmap(data, size);
  } else {
    operator delete(data, kCacheLine);
  }
}

// The heap serves smaller sizes well enough.
constexpr std::size_t kSmallestKept = 64 * kKiB;
constexpr std::size_t kMostKept = 256;

PageCache*& cache_of_thread() {
  thread_local PageCache* cache = nullptr;
  return cache;
}

}  // namespace

Pages::Pages(std::size_t size, Content content) : size_(size) {
  PageCache* const cache = cache_of_thread();
  std::uint8_t* const kept = cache != nullptr ? cache->take(size) : nullptr;
  data_ = kept != nullptr ? kept : allocate(size);
  const bool newly_mapped = kept == nullptr && size >= kHugePage;
  if (content == Content::zeros && !newly_mapped) std::memset(data_, 0, size);
}

Pages::~Pages() {
  if (data_ == nullptr) return;
  PageCache* const cache = cache_of_thread();
  if (cache == nullptr || !cache->keep({data_, size_})) release(data_, size_);
}

PageCache::PageCache(std::size_t limit) : limit_(limit) {
  kept_.reserve(kMostKept);
  cache_of_thread() = this;
}

PageCache::~PageCache() {
  cache_of_thread() = nullptr;
  for (const Kept& kept : kept_) release(kept.data, kept.size);
}

std::uint8_t* PageCache::take(std::size_t size) noexcept {
  if (size < kSmallestKept) return nullptr;
  const auto found = std::ranges::find(kept_.rbegin(), kept_.rend(), size, &Kept::size);
  if (found == kept_.rend()) return nullptr;
  std::uint8_t* const data = found->data;
  kept_.erase(std::prev(found.base()));
  bytes_ -= size;
  return data;
}

bool PageCache::keep(Kept freed) noexcept {
  if (freed.size < kSmallestKept || freed.size > limit_ / 2) return false;
  while (bytes_ + freed.size > limit_ || kept_.size() == kMostKept) {
    release(kept_.front().data, kept_.front().size);
    bytes_ -= kept_.front().size;
    kept_.erase(kept_.begin());
  }
  kept_.push_back(freed);
  bytes_ += freed.size;
  return true;
}

}  // namespace faro
