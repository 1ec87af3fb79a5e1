#pragma once

#include <string>
#include <vector>

#include "duck/chunk.h"

namespace faro::sql {

/// Cuts sorted rows into runs of equal partition values. Those are the last columns, as VARCHAR,
/// and are left out of what it gives.
class PartitionRuns final : public ChunkSource {
 public:
  /// `data` describes the other columns. The references outlive it. With `has_buckets`, one more
  /// column at the end is the bucket.
  PartitionRuns(ChunkSource& rows, const Columns& data,
                const std::vector<std::string>& partition_names, bool has_buckets)
      : rows_(&rows), data_(&data), names_(&partition_names), has_buckets_(has_buckets) {}

  /// Moves to the next run, after all of the last was read. Returns false if there is none.
  bool next_run();
  /// Such as "day=1/hour=2/".
  const std::string& folder() const { return folder_; }
  std::string bucket() const { return values_.empty() ? "00000" : values_.back(); }
  const Chunk* next() override;
  std::uint64_t rows_given() const { return rows_given_; }

 private:
  bool has_rows();
  /// Empty for a null.
  std::string_view value(std::size_t column, std::size_t row) const;
  bool is_in_run(std::size_t row) const;

  ChunkSource* rows_;
  const Columns* data_;
  const std::vector<std::string>* names_;
  bool has_buckets_;
  const Chunk* input_ = nullptr;
  std::size_t row_ = 0;  // The next of `input_`.
  bool ended_ = false;
  std::uint64_t rows_given_ = 0;
  std::vector<std::string> values_;
  std::string folder_;
  std::optional<Chunk> output_;
};

}  // namespace faro::sql
