#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace faro::sql {

struct Field;

/// The type of a column, as Spark has it. Any value may be null.
struct DataType {
  enum class Kind : std::uint8_t {
    null,
    boolean,
    int8,
    int16,
    int32,
    int64,
    float32,
    float64,
    decimal,
    string,
    binary,
    date,
    timestamp,      ///< An instant, which is shown in the session's time zone.
    timestamp_ntz,  ///< A date and a time of day, in no zone.
    array,          ///< Its one child is "element".
    map,            ///< Its children are "key" and "value".
    record,         ///< A STRUCT.
    other,          ///< An interval, or one that only DuckDB has, such as UUID.
  };
  enum class Unit : std::uint8_t { none, year, month, day, hour, minute, second };

  Kind kind = Kind::null;
  std::uint8_t precision = 0;  ///< These two are a decimal's.
  std::uint8_t scale = 0;
  std::vector<Field> children;
  std::string other_name;  ///< DuckDB's, for Kind::other.
  /// The fields of an interval, which DuckDB calls INTERVAL whatever they are. One without fields
  /// is Spark's calendar interval, which may have both months and days.
  Unit first_unit = Unit::none;
  Unit last_unit = Unit::none;

  DataType(Kind of = Kind::null);
  static DataType other(std::string duckdb_name);
  static DataType decimal(int precision, int scale);
  static DataType interval(Unit first = Unit::none, Unit last = Unit::none);
  static DataType array(DataType element);
  static DataType map(DataType key, DataType value);
  static DataType record(std::vector<Field> fields);
  /// From Spark's DDL, such as "ARRAY<DECIMAL(10,2)>".
  static DataType parse(std::string_view ddl);

  /// As Spark's DDL.
  std::string text() const;

  bool is_interval() const { return kind == Kind::other && other_name == "INTERVAL"; }
  bool is_year_month() const { return first_unit == Unit::year || first_unit == Unit::month; }
  bool is_day_time() const { return first_unit >= Unit::day; }

  bool operator==(const DataType& other) const;
};

struct Field {
  std::string name;
  DataType type;

  bool operator==(const Field& other) const = default;
};

inline DataType::DataType(Kind of) : kind(of) {}

using Schema = std::vector<Field>;

/// From Spark's DDL, such as "author STRING, pages INT". A name in backticks may have any
/// character.
Schema parse_schema(std::string_view ddl);
std::string schema_text(const Schema& schema);

}  // namespace faro::sql

#pragma GCC visibility pop
