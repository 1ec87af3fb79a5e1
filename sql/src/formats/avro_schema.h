#pragma once

#include <memory>
#include <string>
#include <vector>

#include "faro/sql/types.h"

namespace faro::sql {

/// A type in an Avro file. A named one is shared by all that refer to it.
struct AvroType {
  enum class Kind : std::uint8_t {
    null,
    boolean,
    integer,  ///< An int or a long.
    float32,
    float64,
    bytes,  ///< Or a string.
    fixed,
    enumeration,
    array,
    map,
    record,
    choice,  ///< A union.
  };

  Kind kind = Kind::null;
  DataType type{};  ///< As Spark reads it, and as in a stored schema.
  /// The items, the values, the fields or the branches.
  std::vector<std::shared_ptr<const AvroType>> children{};
  std::vector<std::string> symbols{};
  std::size_t size = 0;      ///< Of a fixed.
  std::int64_t unit = 1;     ///< Of a timestamp, in microseconds.
  bool has_members = false;  ///< Of a union that is read as a struct.
  std::size_t parts = 1;     ///< How many types it has, with all names spelled out.
  std::size_t depth = 0;
};

/// A file's schema, as a record. Any other type has become its one field, `value`.
std::shared_ptr<const AvroType> parse_avro_schema(std::string_view json);

/// As Spark writes it, with null as the second branch of each value. Throws for what Avro cannot
/// hold.
std::string avro_schema_json(const Schema& schema, const std::string& name,
                             const std::string& name_space);

/// The size of the fixed that holds a decimal.
std::size_t avro_decimal_size(int precision);

}  // namespace faro::sql
