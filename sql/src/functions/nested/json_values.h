#pragma once

#include <array>
#include <optional>

#include "faro/sql/types.h"
#include "formats/text/times.h"
#include "functions/native.h"

namespace faro::sql::dialect {

// The natives behind from_json and to_json. Each takes a value, its type as DDL, its options as a
// JSON object of strings, and the session's time zone.

/// Gives JSON that has exactly the type's shape, and that DuckDB reads without a doubt.
void give_conforming_json(NativeRow& row);
void give_json_of_value(NativeRow& row);

/// What the type and the options of such a call say.
struct JsonSettings {
  /// Reads them again if they differ from the last row's. Returns whether they did. Throws for an
  /// option that faro lacks.
  bool update(NativeRow& row, std::string_view function);

  DataType type;
  std::optional<TimePattern> date;
  std::optional<TimePattern> timestamp;
  std::optional<TimePattern> timestamp_ntz;
  TimeZone* zone = nullptr;
  bool fails_fast = false;
  bool skips_nulls = true;

 private:
  void set(NativeRow& row, std::string_view function, const std::string& key,
           std::string_view value);

  std::array<std::string, 3> texts_;
};

/// A native's state of this type, which is made at its first use.
template <class T>
T& state_of(NativeRow& row) {
  if (!row.state.has_value()) row.state = std::make_shared<T>();
  return *std::any_cast<std::shared_ptr<T>&>(row.state);
}

}  // namespace faro::sql::dialect
