#pragma once

#include "duck/chunk.h"
#include "faro/base/bytes.h"
#include "faro/base/memory.h"
#include "faro/sql/types.h"

/// Single values of DuckDB's vectors, at any depth, for the formats that have types of their own.
namespace faro::sql {

__extension__ using Int128 = __int128;

/// What the strings and lists of the chunk that is being filled take.
class ChunkMemory {
 public:
  explicit ChunkMemory(MemoryBudget& budget) : reservation_(budget) {}

  std::size_t used() const { return used_; }
  void clear() { used_ = 0; }
  void add(std::size_t bytes) {
    used_ += bytes;
    if (used_ > reservation_.size()) reservation_.require(used_ + used_ / 4, "rows of a file");
  }

 private:
  Reservation reservation_;
  std::size_t used_ = 0;
};

/// Fills a vector, and throws bad_data for a value that does not fit its type.
class CellWriter {
 public:
  /// `name` is for messages. The type and the memory outlive it.
  CellWriter(const DataType& type, std::string name, ChunkMemory& memory);

  const DataType& type() const { return *type_; }
  /// In the order of the type's children.
  CellWriter& child(std::size_t index) { return children_[index]; }

  void start(duckdb_vector vector);
  void finish();

  void put_null(std::size_t row);
  void put_boolean(std::size_t row, bool value) { put(row, value); }
  /// Into any integer, or a DOUBLE.
  void put_integer(std::size_t row, std::int64_t value);
  void put_real(std::size_t row, double value);
  /// The scale is at most the type's.
  void put_decimal(std::size_t row, Int128 unscaled, int scale);
  void put_bytes(std::size_t row, std::string_view bytes);
  void put_date(std::size_t row, std::int64_t days);
  void put_timestamp(std::size_t row, Int128 micros);

  /// Of an array or a map: makes room for more elements, and returns the row of the first.
  std::size_t add_elements(std::size_t count);
  std::size_t elements() const { return elements_; }
  void put_list(std::size_t row, std::size_t first, std::size_t count) {
    put(row, duckdb_list_entry{first, count});
  }

  /// Throws "the column NAME has `what`".
  [[noreturn]] void refuse(std::string_view what) const;

 private:
  template <class T>
  void put(std::size_t row, T value) {
    store_le(data_ + row * sizeof value, value);
  }
  template <class T>
  void put_narrow(std::size_t row, std::int64_t value);
  void find_data(duckdb_vector vector);
  std::size_t row_size() const;

  const DataType* type_;
  std::string name_;
  ChunkMemory* memory_;
  std::vector<CellWriter> children_;
  duckdb_vector vector_ = nullptr;
  std::uint8_t* data_ = nullptr;
  std::uint64_t* validity_ = nullptr;
  std::size_t elements_ = 0;
  std::size_t capacity_ = 0;
};

/// Reads a flat vector.
class CellReader {
 public:
  /// `name` is for messages. The type outlives it.
  CellReader(const DataType& type, std::string name);

  const DataType& type() const { return *type_; }
  const std::vector<CellReader>& children() const { return children_; }

  void start(duckdb_vector vector);

  bool is_null(std::size_t row) const {
    return type_->kind == DataType::Kind::null || !is_valid(validity_, row);
  }
  template <class T>
  T at(std::size_t row) const {
    return load_le<T>(data_ + row * sizeof(T));
  }
  /// Of a boolean, an integer, a date or a timestamp. Throws for the infinities, which only DuckDB
  /// has.
  std::int64_t integer(std::size_t row) const;
  Int128 unscaled(std::size_t row) const;
  std::string_view bytes(std::size_t row) const {
    return string_of(reinterpret_cast<const duckdb_string_t*>(data_)[row]);
  }

  /// Throws "the column NAME has `what`".
  [[noreturn]] void refuse(std::string_view what) const;

 private:
  const DataType* type_;
  std::string name_;
  std::vector<CellReader> children_;
  const std::uint8_t* data_ = nullptr;
  const std::uint64_t* validity_ = nullptr;
};

}  // namespace faro::sql
