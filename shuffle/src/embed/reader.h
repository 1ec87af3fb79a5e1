#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "embed/arrow_type.h"
#include "embed/block_input.h"
#include "embed/status.h"
#include "embed/task.h"

namespace faro::guest {

/// A faro_chunk with its buffers.
struct OwnedChunk : faro_chunk {
  explicit OwnedChunk(const std::shared_ptr<MemoryBudget>& budget)
      : faro_chunk{.struct_size = sizeof(faro_chunk)}, bytes(budget), row_ends(budget) {}

  HeldBuffer bytes;
  HeldBuffer row_ends;
};

/// What is behind a faro_reader.
class Reader final : public Task {
 public:
  Reader(const std::shared_ptr<Instance>& instance, const faro_reader_options& options);

  /// Null after the last.
  std::unique_ptr<OwnedChunk> next();
  /// Leaves `array` alone after the last. Returns the partition.
  std::uint32_t next_arrow(ArrowArray& array);
  const faro_lost_map* lost_map() const { return lost_map_; }

 private:
  void plan(const faro_reader_options& options);
  void check_fits(const Status& status, const faro_reader_options& options) const;
  void read(bool is_arrow, const std::function<void()>& step);
  bool find_bytes();
  void fill_with_rows(OwnedChunk& chunk);
  void abandon() noexcept override;

  std::int32_t format_;
  std::optional<ArrowType> type_;
  std::uint32_t first_map_;
  std::uint32_t first_partition_;
  std::uint32_t partition_count_;
  std::uint32_t started_ = 0;  // Of those partitions.
  BlockList maps_;             // A block of no size for each map, and the open partition.
  HeldBuffer sizes_;           // Packed, by partition and then by map.
  HeldBuffer frame_;
  std::optional<BlockInput> input_;
  faro_lost_map lost_{};
  std::atomic<const faro_lost_map*> lost_map_ = nullptr;
};

}  // namespace faro::guest
