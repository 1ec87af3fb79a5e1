#pragma once

#include <string>
#include <vector>

#include "duck/chunk.h"
#include "faro/sql/types.h"

namespace faro::sql {

/// The same nesting, with a string for each value at the bottom. DuckDB's cast to it spells them.
DataType spelled_type(const DataType& type);

/// A vector of the spelled_type of `type`. Both outlive it.
class SpelledVector {
 public:
  SpelledVector(duckdb_vector vector, const DataType& type);

  bool is_null(std::size_t row) const { return !is_valid(validity_, row); }
  void append_json(std::string& out, std::size_t row) const;
  /// For a row that is not null. Lists, maps and structs are JSON.
  void append_text(std::string& out, std::size_t row) const;

 private:
  std::string_view spelling(std::size_t row) const;
  void append_entries(std::string& out, std::size_t row) const;
  void append_fields(std::string& out, std::size_t row) const;
  void append_scalar(std::string& out, std::size_t row) const;

  const DataType* type_;
  const void* values_;
  const std::uint64_t* validity_;
  std::vector<SpelledVector> children_;
};

void append_json_string(std::string& out, std::string_view text);

}  // namespace faro::sql
