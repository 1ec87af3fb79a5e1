#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "embed/arrow_encoder.h"
#include "embed/frame_writer.h"
#include "embed/spark_output.h"
#include "embed/status.h"
#include "embed/task.h"

namespace faro::guest {

/// What is behind a faro_writer. Its calls take the host's arguments unchecked, since a wrong one
/// must fail the writer: the rows that it stands for would be missing from a commit.
class Writer final : public Task {
 public:
  Writer(const std::shared_ptr<Instance>& instance, const faro_writer_options& options);

  void write_rows(const faro_row_batch* rows);
  void write_block(std::uint32_t partition, const void* data, std::size_t size);
  void write_arrow(const ArrowArray* array, const std::uint32_t* partitions);
  const faro_output& commit();
  std::size_t spill(std::size_t bytes) noexcept;

 private:
  static constexpr std::size_t kNoLimit = SIZE_MAX;

  void open_spark_output(const faro_writer_options& options);
  void write(bool is_arrow, const std::function<void()>& step);
  void check_open() const;
  void abandon() noexcept override;

  Status status_;
  std::optional<SparkOutput> spark_output_;
  std::optional<MapWriter> writer_;
  std::unique_ptr<FrameWriter> frames_;
  std::optional<ArrowEncoder> encoder_;
  std::atomic<std::size_t> wanted_limit_ = kNoLimit;  // From spills that found the writer busy.

  Bytes encoded_status_;
  std::vector<std::uint64_t> sizes_;
  std::vector<std::uint64_t> checksums_;
  faro_output output_{};
};

}  // namespace faro::guest
