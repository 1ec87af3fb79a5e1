#pragma once

#include "duck/chunk.h"
#include "faro/sql/types.h"

namespace faro::sql {

/// Puts values into a column's vector and those inside it. A row may be set again.
class ColumnFiller {
 public:
  /// The field outlives it.
  explicit ColumnFiller(const Field& field);

  const std::string& name() const { return field_->name; }
  const DataType& type() const { return field_->type; }
  /// A struct's fields, an array's element, or a map's key and value.
  std::span<ColumnFiller> children() { return children_; }

  /// Starts on a new vector, and ends that.
  void start(duckdb_vector vector);
  void finish();

  template <class T>
  void set(std::size_t row, T value) {
    static_cast<T*>(data_)[row] = value;
    set_valid(row);
  }
  void set_text(std::size_t row, std::string_view text) {
    set_string(vector_, static_cast<duckdb_string_t*>(data_), row, text);
    set_valid(row);
  }
  void set_valid(std::size_t row) {
    if (validity_ != nullptr) validity_[row / 64] |= std::uint64_t{1} << row % 64;
  }
  void set_null(std::size_t row);

  /// For an array or a map: the children's row for the element `index` of the next value.
  std::size_t element_row(std::size_t index);
  void set_elements(std::size_t row, std::size_t count) {
    set(row, duckdb_list_entry{used_, count});
    used_ += count;
  }

 private:
  bool is_list() const;
  void attach(duckdb_vector vector);
  void attach_children();
  void forget_elements();

  const Field* field_;
  std::vector<ColumnFiller> children_;
  duckdb_vector vector_ = nullptr;
  void* data_ = nullptr;
  std::uint64_t* validity_ = nullptr;
  std::size_t used_ = 0;  // These two count elements.
  std::size_t room_ = 0;
};

}  // namespace faro::sql
