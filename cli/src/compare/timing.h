#pragma once

#include <cstddef>
#include <ctime>
#include <string>
#include <vector>

namespace faro::cli::compare {

/// How often a speed is measured, unless time runs out.
inline constexpr std::size_t kRounds = 5;
/// A round repeats its work for this many seconds, so that a tiny input is more than a clock's
/// tick.
inline constexpr double kShortestRound = 0.002;

/// Measures the CPU time of its thread, so that a wait for a core does not count.
class Stopwatch {
 public:
  double seconds() const {
    const timespec end = now();
    return static_cast<double>(end.tv_sec - start_.tv_sec) +
           static_cast<double>(end.tv_nsec - start_.tv_nsec) / 1e9;
  }

 private:
  static timespec now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time;
  }

  timespec start_ = now();
};

/// A speed over several rounds.
struct Spread {
  double median = 0;
  double low = 0;
  double high = 0;
};

/// There is at least one value.
Spread spread_of(std::vector<double> values);

/// Shows on stderr how far one step has come: in place on a terminal, and else as one line.
class Progress {
 public:
  explicit Progress(std::string step);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::size_t done, std::size_t total);

 private:
  std::string step_;
  bool terminal_;
  std::size_t percent_ = 0;
};

}  // namespace faro::cli::compare
