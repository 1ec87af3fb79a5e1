#pragma once

#include <unordered_map>

#include "duck/database.h"

namespace faro::sql {

/// A zone's offsets, which it asks DuckDB for and keeps. It belongs to one thread.
class TimeZone {
 public:
  /// An empty name is the database's own zone.
  TimeZone(std::string name, Database& database);

  /// The seconds by which its clocks are ahead of UTC at an instant. Throws for an unknown zone.
  int offset_at(std::int64_t second);
  /// As in Spark, a time that comes twice is the earlier one, and a skipped one moves ahead.
  std::int64_t instant_of(std::int64_t local_micros);

 private:
  std::vector<int> ask(std::int64_t first, std::int64_t step, std::int64_t steps) const;
  std::int64_t change_in(std::int64_t day);

  std::string name_;
  Database* database_;
  std::optional<int> fixed_;
  std::unordered_map<std::int64_t, std::vector<int>> at_midnights_;  // By block of days.
  std::unordered_map<std::int64_t, std::int64_t> changes_;           // By day.
};

}  // namespace faro::sql
