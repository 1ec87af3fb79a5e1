#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faro/base/buffer.h"

namespace faro::sql {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kSecondsPerDay = 86'400;
inline constexpr std::int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;

inline std::int64_t divide_down(std::int64_t value, std::int64_t by) {
  return value / by - (value % by < 0 ? 1 : 0);
}

/// A date, and perhaps a time of day, as a text has it.
struct Moment {
  std::int64_t micros = 0;    ///< Since 1970, on the text's own clock.
  std::optional<int> offset;  ///< That clock's seconds ahead of UTC.
  bool has_time = false;
  bool cut = false;  ///< It had more than microseconds.
};

/// How 01/02/2024 is meant.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

/// Reads ISO 8601, and other spellings with a year of four digits, such as "5 Jan 2024 3:04 PM".
std::optional<Moment> parse_moment(std::string_view text, DateOrder order);
/// Reads such as "Z", "UTC" and "+05:30".
std::optional<int> parse_offset(std::string_view text);

/// One of Spark's datetime patterns, such as "dd/MM/yyyy".
class TimePattern {
 public:
  /// Throws for a pattern that it does not know, and names the option.
  TimePattern(std::string_view pattern, std::string_view option);

  std::optional<Moment> parse(std::string_view text) const;
  /// Throws for a year beyond 32767.
  void append(Buffer& out, std::int64_t micros, int offset) const;

 private:
  struct Part {
    char letter = 0;  // Also a bracket, or 0 for a literal.
    int count = 1;
    char literal = 0;
  };

  std::vector<Part> parts_;
};

}  // namespace faro::sql
