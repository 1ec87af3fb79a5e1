#pragma once

#include <deque>
#include <memory>
#include <span>

#include "arrow/type.h"
#include "faro/base/detail/byte_cursor.h"
#include "faro/shuffle/detail/aligned_buffer.h"

namespace faro::arrow {

/// Hashes the rows in the frames of an ArrowEncoder. A row's hash depends on its values alone: not
/// on its neighbours, on how the arrays were cut, or on the bytes that lie under a null.
class RowHasher {
 public:
  explicit RowHasher(std::shared_ptr<MemoryBudget> budget) : budget_(std::move(budget)) {}

  /// The sum of the hashes of the rows, each with its partition.
  std::uint64_t sum(const ArrowType& type, ByteView frame, std::uint32_t partition);
  /// Frees each buffer that has grown beyond `keep` bytes.
  void trim(std::size_t keep);

 private:
  using Hashes = std::span<std::uint64_t>;

  Hashes fresh_hashes(std::size_t depth, std::size_t count, std::uint64_t seed);
  /// Mixes a column's values into one hash each.
  void add_column(const ArrowType& type, ByteCursor& in, Hashes hashes, std::size_t depth);

  std::shared_ptr<MemoryBudget> budget_;
  std::deque<AlignedBuffer> levels_;  // The hashes at each depth of the type.
};

}  // namespace faro::arrow
