#include "save/partition_runs.h"

#include <numeric>

#include "files/partitions.h"

namespace faro::sql {

bool PartitionRuns::has_rows() {
  if (!ended_ && (input_ == nullptr || row_ == input_->size())) {
    input_ = rows_->next();
    row_ = 0;
    ended_ = input_ == nullptr;
  }
  return !ended_;
}

std::string_view PartitionRuns::value(std::size_t column, std::size_t row) const {
  duckdb_vector vector = input_->vector(data_->size() + column);
  if (!is_valid(duckdb_vector_get_validity(vector), row)) return {};
  return string_of(static_cast<const duckdb_string_t*>(duckdb_vector_get_data(vector))[row]);
}

bool PartitionRuns::is_in_run(std::size_t row) const {
  for (std::size_t column = 0; column < values_.size(); ++column) {
    if (value(column, row) != values_[column]) return false;
  }
  return true;
}

bool PartitionRuns::next_run() {
  if (!has_rows()) return false;
  values_.clear();
  folder_.clear();
  for (const std::string& name : *names_) {
    values_.emplace_back(value(values_.size(), row_));
    folder_ += partition_folder(name, values_.back()) + "/";
  }
  if (has_buckets_) values_.emplace_back(value(values_.size(), row_));
  return true;
}

const Chunk* PartitionRuns::next() {
  if (!has_rows() || !is_in_run(row_)) return nullptr;
  std::size_t end = input_->size();
  if (!is_in_run(end - 1)) {
    for (end = row_ + 1; is_in_run(end);) ++end;
  }
  const std::size_t count = end - row_;
  output_.emplace(data_->types);
  if (count == input_->size()) {
    for (std::size_t i = 0; i < data_->size(); ++i)
      duckdb_vector_reference_vector(output_->vector(i), input_->vector(i));
  } else {
    duckdb_selection_vector selection = duckdb_create_selection_vector(count);
    sel_t* const rows = duckdb_selection_vector_get_data_ptr(selection);
    std::iota(rows, rows + count, static_cast<sel_t>(row_));
    for (std::size_t i = 0; i < data_->size(); ++i)
      duckdb_vector_copy_sel(input_->vector(i), output_->vector(i), selection, count, 0, 0);
    duckdb_destroy_selection_vector(selection);
  }
  output_->set_size(count);
  row_ = end;
  rows_given_ += count;
  return &*output_;
}

}  // namespace faro::sql
