#pragma once

#include <cstdint>
#include <string>

#include "duck/chunk.h"
#include "faro/sql/types.h"
#include "formats/text/time_zone.h"

namespace faro::sql {

// Dates, times and intervals in results. Each appends to `out`. Only DuckDB's dialect has the
// infinite ones.

void spell_date(std::string& out, std::int32_t days);

struct TimestampForm {
  char between = ' ';        ///< The date and the time.
  TimeZone* zone = nullptr;  ///< For an instant.
  bool with_offset = false;  ///< Such as +00 or -03:30.
};
void spell_timestamp(std::string& out, std::int64_t micros, const TimestampForm& form);

/// As Spark's cast to a string does, or with `for_hive` as its Thrift server does.
void spell_interval(std::string& out, const duckdb_interval& value, const DataType& type,
                    bool for_hive);

}  // namespace faro::sql
