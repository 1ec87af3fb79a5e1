#pragma once

#include <duckdb.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace faro::sql {

// DuckDB's columnar data. Its C API is used as it is, and these classes only own its objects.

/// The most rows of a Chunk.
inline constexpr std::size_t kChunkRows = 2048;

/// Owns an object of DuckDB's, whose handle is a pointer.
template <class Handle, auto Destroy>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != nullptr) Destroy(&handle_);
  }

  Handle get() const { return handle_; }
  /// For a call that makes the object.
  Handle* place() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

using DuckValue = Owned<duckdb_value, duckdb_destroy_value>;

/// A copy of a text that DuckDB has allocated, which it frees.
std::string take_text(const char* text);

/// One of DuckDB's types. Copies share it.
class LogicalType {
 public:
  /// Takes the handle.
  explicit LogicalType(duckdb_logical_type type)
      : type_(type, [](duckdb_logical_type gone) { duckdb_destroy_logical_type(&gone); }) {}

  duckdb_logical_type get() const { return type_.get(); }
  duckdb_type id() const { return duckdb_get_type_id(get()); }

 private:
  std::shared_ptr<std::remove_pointer_t<duckdb_logical_type>> type_;
};

struct Columns {
  std::vector<std::string> names;
  std::vector<LogicalType> types;

  std::size_t size() const { return names.size(); }
};

/// Up to kChunkRows rows, as a flat vector for each column. DuckDB calls it a data chunk.
class Chunk {
 public:
  /// It has room for kChunkRows rows, and holds none.
  explicit Chunk(std::span<const LogicalType> types);
  /// Takes the handle.
  explicit Chunk(duckdb_data_chunk chunk) : chunk_(chunk) {}

  duckdb_data_chunk get() const { return chunk_.get(); }
  std::size_t size() const { return duckdb_data_chunk_get_size(get()); }
  void set_size(std::size_t rows) const { duckdb_data_chunk_set_size(get(), rows); }
  std::size_t columns() const { return duckdb_data_chunk_get_column_count(get()); }
  duckdb_vector vector(std::size_t column) const {
    return duckdb_data_chunk_get_vector(get(), column);
  }

 private:
  Owned<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk_;
};

/// Rows that are asked for. One thread at a time uses it.
class ChunkSource {
 public:
  virtual ~ChunkSource() = default;
  /// A chunk that is not empty, valid until the next call, or null after the last. DuckDB may keep
  /// references to its vectors, so a source fills a new Chunk each time.
  virtual const Chunk* next() = 0;
};

/// `validity` is null if all rows are valid.
inline bool is_valid(const std::uint64_t* validity, std::size_t row) {
  return validity == nullptr || (validity[row / 64] >> row % 64 & 1) != 0;
}

/// Makes a row null, and with it the fields of a struct, as DuckDB requires.
void set_null(duckdb_vector vector, std::size_t row);

/// The bytes of a VARCHAR or BLOB. A short one lies inside `value`.
inline std::string_view string_of(const duckdb_string_t& value) {
  const std::uint32_t size = value.value.inlined.length;
  return {size <= sizeof value.value.inlined.inlined ? value.value.inlined.inlined
                                                     : value.value.pointer.ptr,
          size};
}

/// Copies the bytes into a row of a VARCHAR or BLOB vector, whose data is `values`. A VARCHAR must
/// be UTF-8, which this does not check.
void set_string(duckdb_vector vector, duckdb_string_t* values, std::size_t row,
                std::string_view bytes);

}  // namespace faro::sql
