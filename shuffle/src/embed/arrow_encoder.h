#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>

#include "embed/account.h"
#include "embed/arrow_type.h"
#include "embed/frame_writer.h"

namespace faro::guest {

/// Splits Arrow arrays by partition, into frames that hold some rows column by column.
/// docs/embedding.md has their bytes.
class ArrowEncoder {
 public:
  ArrowEncoder(ArrowType type, std::uint32_t partitions, std::shared_ptr<MemoryBudget> budget);

  void write(const ArrowArray& array, const std::uint32_t* partitions, FrameWriter& frames);

 private:
  using Indexes = std::span<const std::size_t>;
  struct Selection;

  void write_slice(const ArrowArray& array, std::size_t first,
                   std::span<const std::uint32_t> partitions, FrameWriter& frames);
  void write_partition(const ArrowArray& array, std::uint32_t partition, Indexes rows,
                       FrameWriter& frames);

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
  HeldBuffer counts_;   // For each partition. All are 0 between slices.
  HeldBuffer present_;  // The partitions of a slice.
  HeldBuffer order_;    // Its rows, by partition.
  HeldBuffer frame_;
  std::deque<HeldBuffer> elements_;  // For each depth, the indexes of the selected lists' elements.
  std::size_t frame_rows_;           // As many as fitted lately.
  bool may_split_ = false;
};

}  // namespace faro::guest
