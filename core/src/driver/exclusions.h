#pragma once

#include <chrono>
#include <cstdint>
#include <map>

#include "driver/environment.h"

namespace faro {

/// Which executors are to get no new tasks for a while. It runs in the event loop.
class Exclusions {
 public:
  static constexpr std::chrono::minutes kShortest{1};
  static constexpr std::uint32_t kFailuresInARow = 3;

  Exclusions(Clock clock, std::chrono::milliseconds longest)
      : clock_(std::move(clock)), longest_(longest) {}

  /// `reader` could not fetch a map output from `source`.
  void fetch_failed(ExecutorId source, ExecutorId reader);
  void task_failed(ExecutorId executor) { ++records_[executor].failures; }
  void task_succeeded(ExecutorId executor);
  /// A task that failed there has succeeded on another, so it was not the task's fault.
  void succeeded_elsewhere(ExecutorId executor);
  void forget(ExecutorId executor);
  /// Ends the exclusions whose time is up.
  void expire();

  /// 0 if not excluded, 1 for failing tasks or reads, and 2 or more for unreadable map outputs.
  std::uint32_t severity(ExecutorId executor) const;
  bool empty() const { return excluded_.empty(); }

 private:
  struct Record {
    std::uint32_t failures = 0;  // Of tasks, in a row.
    std::uint32_t losses = 0;    // As a source.
    Time last_loss_ends;
    std::map<ExecutorId, Time> reported;  // Sources it could not read, and when each expires.
  };
  struct Exclusion {
    std::uint32_t severity = 0;
    Time until;
  };

  /// Returns when the exclusion ends.
  Time exclude(ExecutorId executor, std::uint32_t severity, std::chrono::milliseconds time);

  Clock clock_;
  std::chrono::milliseconds longest_;
  std::map<ExecutorId, Record> records_;
  std::map<ExecutorId, Exclusion> excluded_;
};

}  // namespace faro
