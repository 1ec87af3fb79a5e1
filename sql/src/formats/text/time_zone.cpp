#include "formats/text/time_zone.h"

#include <fmt/core.h>

#include "duck/sql_text.h"
#include "formats/text/times.h"

namespace faro::sql {

TimeZone::TimeZone(std::string name, Database& database)
    : name_(std::move(name)),
      database_(&database),
      fixed_(parse_offset(name_ == "Etc/UTC" ? "UTC" : name_)) {}

// The offsets at the start and after each step.
std::vector<int> TimeZone::ask(std::int64_t first, std::int64_t step, std::int64_t steps) const {
  const std::string sql = fmt::format(
      "SELECT (epoch(timezone({}, to_timestamp(s))) - s)::INT::VARCHAR "
      "FROM generate_series({}, {}, {}) t(s) ORDER BY s",
      name_.empty() ? "current_setting('TimeZone')" : quote_text(name_), first,
      first + step * steps, step);
  std::vector<int> offsets;
  for (const auto& row : Connection(*database_).texts(sql)) offsets.push_back(std::stoi(row[0]));
  return offsets;
}

// The first second with a new offset. No zone changes twice in a day.
std::int64_t TimeZone::change_in(std::int64_t day) {
  if (const auto known = changes_.find(day); known != changes_.end()) return known->second;
  std::int64_t before = day * kSecondsPerDay;
  for (const std::int64_t step : {300, 1}) {
    const std::vector<int> offsets = ask(before, step, 300);
    for (std::size_t i = 1; i < offsets.size() && offsets[i] == offsets[0]; ++i) before += step;
  }
  return changes_[day] = before + 1;
}

int TimeZone::offset_at(std::int64_t second) {
  if (fixed_) return *fixed_;
  constexpr std::int64_t kBlockDays = 512;
  const std::int64_t day = divide_down(second, kSecondsPerDay);
  const std::int64_t block = divide_down(day, kBlockDays);
  std::vector<int>& offsets = at_midnights_[block];
  if (offsets.empty())
    offsets = ask(block * kBlockDays * kSecondsPerDay, kSecondsPerDay, kBlockDays);
  const int* today = &offsets[static_cast<std::size_t>(day - block * kBlockDays)];
  return today[0] == today[1] || second < change_in(day) ? today[0] : today[1];
}

std::int64_t TimeZone::instant_of(std::int64_t local_micros) {
  if (fixed_) return local_micros - *fixed_ * kMicrosPerSecond;
  const std::int64_t second = divide_down(local_micros, kMicrosPerSecond);
  const int before = offset_at(second - kSecondsPerDay);
  const int after = offset_at(second + kSecondsPerDay);
  const bool changed =
      before != after && offset_at(second - before) != before && offset_at(second - after) == after;
  return local_micros - (changed ? after : before) * kMicrosPerSecond;
}

}  // namespace faro::sql
