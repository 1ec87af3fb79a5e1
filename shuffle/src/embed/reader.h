#pragma once

#include <atomic>
#include <memory>

#include "embed/handle.h"
#include "faro/shuffle/arrow.h"
#include "faro/shuffle/map_outputs.h"

namespace faro::c_api {

/// A faro_chunk with the rows that it points to.
struct OwnedChunk : faro_chunk {
  std::unique_ptr<RowChunk> rows;
};

/// What is behind a faro_reader.
class Reader final : public Handle {
 public:
  Reader(const std::shared_ptr<Instance>& instance, const faro_reader_options& options);

  /// Null after the last.
  std::unique_ptr<OwnedChunk> next();
  /// Leaves `array` alone after the last. Returns the partition.
  std::uint32_t next_arrow(ArrowArray& array);
  const faro_lost_map* lost_map() const { return lost_map_; }

 private:
  void track_statuses(const faro_reader_options& options);
  void check_fits(const MapStatus& status) const;
  /// `step` returns false after the last rows.
  void read(bool is_arrow, const std::function<bool()>& step);
  void abandon() noexcept override;

  RowFormat format_;
  ShuffleId shuffle_;
  MapOutputs outputs_;
  Reservation sizes_memory_;
  std::unique_ptr<ShuffleReader> reader_;  // Null once all is read.
  Address lost_address_;
  faro_lost_map lost_{};
  std::atomic<const faro_lost_map*> lost_map_ = nullptr;
};

}  // namespace faro::c_api
