#include "driver/exclusions.h"

#include <algorithm>

namespace faro {

// A source's first exclusion is short, since the cause may be one damaged file. Each repeat is four
// times as long, since every return of a broken executor costs the timeouts of a fetch.
void Exclusions::fetch_failed(ExecutorId source, ExecutorId reader) {
  const Time now = clock_();
  Record& record = records_[source];
  if (now - record.last_loss_ends > longest_) record.losses = 0;
  const std::uint32_t before = record.losses++;
  record.last_loss_ends = exclude(source, 2 + before, kShortest * (1 << 2 * std::min(before, 8U)));
  if (reader == source) return;

  // A reader that reports two sources is excluded too, since the fault may be its own.
  std::map<ExecutorId, Time>& reported = records_[reader].reported;
  std::erase_if(reported, [&](const auto& entry) { return entry.second <= now; });
  reported[source] = now + longest_;
  if (reported.size() > 1) exclude(reader, 1, kShortest);
}

void Exclusions::task_succeeded(ExecutorId executor) {
  if (const auto record = records_.find(executor); record != records_.end())
    record->second.failures = 0;
}

void Exclusions::succeeded_elsewhere(ExecutorId executor) {
  const auto record = records_.find(executor);
  if (record == records_.end() || record->second.failures < kFailuresInARow) return;
  record->second.failures = 0;
  exclude(executor, 1, kShortest);
}

void Exclusions::forget(ExecutorId executor) {
  records_.erase(executor);
  excluded_.erase(executor);
  for (auto& [reader, record] : records_) record.reported.erase(executor);
}

void Exclusions::expire() {
  std::erase_if(excluded_, [&](const auto& entry) { return entry.second.until <= clock_(); });
}

std::uint32_t Exclusions::severity(ExecutorId executor) const {
  const auto found = excluded_.find(executor);
  return found != excluded_.end() ? found->second.severity : 0;
}

Time Exclusions::exclude(ExecutorId executor, std::uint32_t severity,
                         std::chrono::milliseconds time) {
  Exclusion& exclusion = excluded_[executor];
  exclusion = {std::max(exclusion.severity, severity),
               std::max(exclusion.until, clock_() + std::min(time, longest_))};
  return exclusion.until;
}

}  // namespace faro
