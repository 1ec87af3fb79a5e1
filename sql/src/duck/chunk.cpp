#include "duck/chunk.h"

#include "faro/base/bytes.h"

// DuckDB 2.0 has it, and older headers do not.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] void duckdb_unsafe_vector_assign_string_element_len(
    duckdb_vector, idx_t, const char*, idx_t);

namespace faro::sql {

std::string take_text(const char* text) {
  const std::unique_ptr<char, void (*)(void*)> owned(const_cast<char*>(text), duckdb_free);
  return text != nullptr ? text : "";
}

Chunk::Chunk(std::span<const LogicalType> types) {
  std::vector<duckdb_logical_type> handles;
  handles.reserve(types.size());
  for (const LogicalType& type : types) handles.push_back(type.get());
  *chunk_.place() = duckdb_create_data_chunk(handles.data(), handles.size());
  if (get() == nullptr) throw std::bad_alloc();
}

void set_null(duckdb_vector vector, std::size_t row) {
  duckdb_vector_ensure_validity_writable(vector);
  duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
  const LogicalType type(duckdb_vector_get_column_type(vector));
  if (type.id() != DUCKDB_TYPE_STRUCT) return;
  for (idx_t field = 0; field < duckdb_struct_type_child_count(type.get()); ++field)
    set_null(duckdb_struct_vector_get_child(vector, field), row);
}

void set_string(duckdb_vector vector, duckdb_string_t* values, std::size_t row,
                std::string_view bytes) {
  auto& inlined = values[row].value.inlined;
  if (bytes.size() > sizeof inlined.inlined)
    return duckdb_unsafe_vector_assign_string_element_len(vector, row, bytes.data(), bytes.size());
  inlined = {static_cast<std::uint32_t>(bytes.size()), {}};
  copy_bytes(inlined.inlined, bytes.data(), bytes.size());
}

}  // namespace faro::sql
