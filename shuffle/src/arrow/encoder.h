#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>

#include "arrow/row_hasher.h"
#include "arrow/type.h"
#include "blocks/row_framer.h"
#include "faro/shuffle/detail/aligned_buffer.h"

namespace faro::arrow {

/// Splits Arrow arrays by partition, into frames that hold some rows column by column.
/// docs/embedding.md has their bytes.
class ArrowEncoder {
 public:
  ArrowEncoder(ArrowType type, std::uint32_t partitions, std::shared_ptr<MemoryBudget> budget);

  /// Returns the sum of the rows' checksums.
  std::uint64_t write(const ArrowArray& array, const std::uint32_t* partitions, RowFramer& frames);

 private:
  using Indexes = std::span<const std::size_t>;
  struct Selection;

  void write_slice(const ArrowArray& array, std::size_t first,
                   std::span<const std::uint32_t> partitions, RowFramer& frames);
  void write_partition(const ArrowArray& array, std::uint32_t partition, Indexes rows,
                       RowFramer& frames);

  // Each returns false if the frame would be too large.
  bool encode(const ArrowType& type, const ArrowArray& array, Indexes rows, std::size_t base,
              std::size_t depth);
  bool encode_fixed(const Selection& values);
  bool encode_binary(const Selection& values);
  bool encode_lists(const Selection& lists, std::size_t depth);
  bool fits(std::size_t count, std::size_t width) const;

  void encode_validity(const Selection& values);
  std::size_t encode_lengths(const Selection& values);

  ArrowType type_;
  std::uint32_t partitions_;
  std::shared_ptr<MemoryBudget> budget_;
  AlignedBuffer counts_;   // For each partition. All are 0 between slices.
  AlignedBuffer present_;  // The partitions of a slice.
  AlignedBuffer order_;    // Its rows, by partition.
  AlignedBuffer frame_;
  std::deque<AlignedBuffer>
      elements_;            // For each depth, the indexes of the selected lists' elements.
  std::size_t frame_rows_;  // As many as fitted lately.
  bool may_split_ = false;
  RowHasher hasher_;
  std::uint64_t checksum_ = 0;
};

}  // namespace faro::arrow
