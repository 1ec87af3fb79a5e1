#include "compare/bandwidth.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::cli::compare {
namespace {

// The bytes in one of that unit, or 0. Only letter case tells "Gb" from "GB", and few people take
// care over that, so a small b alone is not understood.
double bytes_in(std::string_view unit) {
  if (to_lower(unit).ends_with("/s")) unit.remove_suffix(2);
  double scale = 1;
  if (const std::size_t power = std::string_view("kmgt").find(to_lower(unit)[0]);
      power != std::string_view::npos) {
    const bool binary = to_lower(unit)[1] == 'i';
    scale = std::pow(binary ? 1024 : 1000, power + 1);
    unit.remove_prefix(binary ? 2 : 1);
  }
  const std::string lower = to_lower(unit);
  if (unit == "B" || lower == "byte" || lower == "bytes") return scale;
  return unit == "bps" || lower == "bit" || lower == "bits" ? scale / 8 : 0;
}

}  // namespace

double parse_bandwidth(std::string_view text) {
  text = trim(text);
  double number = 0;
  const char* const end = text.data() + text.size();
  const double bytes = bytes_in(trim({std::from_chars(text.data(), end, number).ptr, end}));
  const double bandwidth = number * bytes;
  if (bandwidth >= 1 && bandwidth <= 1e15) return bandwidth;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("--bandwidth is {}; give a positive number with a unit that clearly is "
                          "bytes or bits, such as 200MB/s, 1.5GiB/s or 10Gbit/s",
                          quote(text)));
}

std::string format_bandwidth(double bytes_per_second) {
  constexpr std::array kUnits{"B/s", "kB/s", "MB/s", "GB/s", "TB/s"};
  std::size_t unit = 0;
  for (; bytes_per_second >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes_per_second /= 1000;
  return fmt::format("{:.3g} {}", bytes_per_second, kUnits.at(unit));
}

std::string format_number(double number) {
  const double decimals = std::clamp(2 - std::floor(std::log10(number)), 0.0, 6.0);
  return fmt::format("{:.{}f}", number, static_cast<int>(decimals));
}

}  // namespace faro::cli::compare
