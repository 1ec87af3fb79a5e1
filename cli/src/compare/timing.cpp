#include "compare/timing.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace faro::cli::compare {

Spread spread_of(std::vector<double> values) {
  std::ranges::sort(values);
  const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  return {median, values.front(), values.back()};
}

Progress::Progress(std::string step)
    : step_(std::move(step)), terminal_(isatty(STDERR_FILENO) == 1) {
  fmt::print(stderr, "faro: {}{}", step_, terminal_ ? "" : "\n");
}

Progress::~Progress() {
  if (terminal_) std::fputs("\r\x1b[K", stderr);
}

void Progress::show(std::size_t done, std::size_t total) {
  const std::size_t percent = 100 * done / total;
  if (terminal_ && percent != std::exchange(percent_, percent)) {
    fmt::print(stderr, "\rfaro: {}, {}%", step_, percent);
  }
}

}  // namespace faro::cli::compare
