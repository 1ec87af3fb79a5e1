#include "formats/text/column_filler.h"

#include <algorithm>

namespace faro::sql {

ColumnFiller::ColumnFiller(const Field& field)
    : field_(&field), children_(field.type.children.begin(), field.type.children.end()) {}

bool ColumnFiller::is_list() const {
  return type().kind == DataType::Kind::array || type().kind == DataType::Kind::map;
}

void ColumnFiller::start(duckdb_vector vector) {
  forget_elements();
  attach(vector);
}

void ColumnFiller::forget_elements() {
  used_ = room_ = 0;
  for (ColumnFiller& child : children_) child.forget_elements();
}

void ColumnFiller::attach(duckdb_vector vector) {
  vector_ = vector;
  data_ = type().kind == DataType::Kind::record ? nullptr : duckdb_vector_get_data(vector);
  validity_ = duckdb_vector_get_validity(vector);
  attach_children();
}

void ColumnFiller::attach_children() {
  duckdb_vector inner = is_list() ? duckdb_list_vector_get_child(vector_) : vector_;
  if (type().kind == DataType::Kind::array) return children_[0].attach(inner);
  for (std::size_t i = 0; i < children_.size(); ++i)
    children_[i].attach(duckdb_struct_vector_get_child(inner, i));
}

void ColumnFiller::finish() {
  for (ColumnFiller& child : children_) child.finish();
  if (is_list()) duckdb_list_vector_set_size(vector_, used_);
}

void ColumnFiller::set_null(std::size_t row) {
  if (validity_ == nullptr) {
    duckdb_vector_ensure_validity_writable(vector_);
    validity_ = duckdb_vector_get_validity(vector_);
  }
  validity_[row / 64] &= ~(std::uint64_t{1} << row % 64);
  if (is_list()) static_cast<duckdb_list_entry*>(data_)[row] = {};
  if (type().kind != DataType::Kind::record) return;
  for (ColumnFiller& child : children_) child.set_null(row);
}

std::size_t ColumnFiller::element_row(std::size_t index) {
  const std::size_t row = used_ + index;
  if (row >= room_) {
    room_ = std::max(2 * room_, kChunkRows);
    if (duckdb_list_vector_reserve(vector_, room_) != DuckDBSuccess) throw std::bad_alloc();
    attach_children();
  }
  return row;
}

}  // namespace faro::sql
