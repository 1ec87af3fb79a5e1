#include "arrow/row_hasher.h"

#include <algorithm>
#include <numeric>

#include "faro/base/detail/varint.h"
#include "faro/serde/hash.h"

namespace faro::arrow {
namespace {

using detail::hash_bytes;
using detail::mix;

bool is_set(const std::uint8_t* bits, std::size_t index) {
  return (bits[index / 8] >> (index % 8) & 1) != 0;
}

/// The lengths of a column's strings or lists.
class Lengths {
 public:
  Lengths(const ArrowType& type, ByteCursor& in, std::size_t count)
      : width_(type.width),
        stored_(type.layout == Layout::fixed_list ? nullptr : in.take(count * width_).data()) {}

  std::size_t operator[](std::size_t i) const {
    if (stored_ == nullptr) return width_;
    return width_ == 4 ? load_le<std::uint32_t>(stored_ + 4 * i)
                       : load_le<std::uint64_t>(stored_ + 8 * i);
  }

 private:
  std::size_t width_;
  const std::uint8_t* stored_;
};

}  // namespace

std::uint64_t RowHasher::sum(const ArrowType& type, ByteView frame, std::uint32_t partition) {
  ByteCursor in(frame, "an Arrow frame is cut short");
  const std::uint64_t count = read_varint([&] { return in.le<std::uint8_t>(); });
  const Hashes hashes = fresh_hashes(0, count, mix(partition, 1));
  add_column(type, in, hashes, 1);
  return std::accumulate(hashes.begin(), hashes.end(), std::uint64_t{0});
}

void RowHasher::trim(std::size_t keep) {
  for (AlignedBuffer& level : levels_) level.reset(keep);
}

RowHasher::Hashes RowHasher::fresh_hashes(std::size_t depth, std::size_t count,
                                          std::uint64_t seed) {
  while (levels_.size() <= depth) levels_.emplace_back(budget_);
  levels_[depth].truncate(0);
  const Hashes hashes(levels_[depth].extend<std::uint64_t>(count), count);
  std::ranges::fill(hashes, seed);
  return hashes;
}

void RowHasher::add_column(const ArrowType& type, ByteCursor& in, Hashes hashes,
                           std::size_t depth) {
  const std::size_t count = hashes.size();
  if (type.layout == Layout::null || count == 0) return;
  const std::uint8_t* const validity =
      in.le<std::uint8_t>() == 0 ? nullptr : in.take((count + 7) / 8).data();
  // `with_value` is called for null slots too, since it may have to step over their bytes.
  const auto each = [&](auto with_value) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t hash = with_value(i, hashes[i]);
      hashes[i] =
          validity == nullptr || is_set(validity, i) ? hash : mix(~hashes[i], detail::kOdd1);
    }
  };

  if (type.layout == Layout::bits) {
    const std::uint8_t* const bits = in.take((count + 7) / 8).data();
    each([&](std::size_t i, std::uint64_t hash) { return mix(hash, is_set(bits, i) ? 1 : 0); });
  } else if (type.layout == Layout::fixed) {
    each([&](std::size_t, std::uint64_t hash) { return hash_bytes(in.take(type.width), hash); });
  } else if (type.layout == Layout::record) {
    const Hashes fields = fresh_hashes(depth, count, detail::kOdd2);
    for (const ArrowType& child : type.children) add_column(child, in, fields, depth + 1);
    each([&](std::size_t i, std::uint64_t hash) { return mix(hash, fields[i]); });
  } else if (const Lengths lengths(type, in, count); type.children.empty()) {
    each([&](std::size_t i, std::uint64_t hash) { return hash_bytes(in.take(lengths[i]), hash); });
  } else {
    std::size_t total = 0;
    for (std::size_t i = 0; i < count; ++i) total += lengths[i];
    const Hashes elements = fresh_hashes(depth, total, detail::kOdd2);
    add_column(type.children[0], in, elements, depth + 1);
    const std::uint64_t* next = elements.data();
    each([&](std::size_t i, std::uint64_t hash) {
      for (std::size_t left = lengths[i]; left > 0; --left) hash = mix(hash, *next++);
      return mix(hash, lengths[i]);
    });
  }
}

}  // namespace faro::arrow
