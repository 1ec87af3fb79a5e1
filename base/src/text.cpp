#include "faro/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace faro {
namespace {

// The size of the UTF-8 character that starts `text`, or 0 if none does.
std::size_t character_size(std::string_view text) {
  const auto first = static_cast<std::uint8_t>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(first));
  if (size == 0) return 1;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  std::uint32_t code = first & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr std::array<std::uint32_t, 3> kLowest{0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= kLowest[size - 2] && code <= 0x10FFFF && !surrogate ? size : 0;
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && to_lower(a) == to_lower(b);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n\v\f\r";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    const std::string_view piece = trim(text.substr(0, end));
    if (!piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::size_t utf8_prefix(std::string_view text) {
  std::size_t valid = 0;
  for (std::size_t size = 1; size > 0 && valid < text.size(); valid += size) {
    size = character_size(text.substr(valid));
  }
  return valid;
}

std::string quote(std::string_view text, std::size_t limit) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    const std::size_t taken = std::max<std::size_t>(size, 1);
    if (taken > limit) break;
    if (size == 0) {
      // fmt 9 garbles such a byte and its neighbours, or aborts.
      quoted += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text.front()));
    } else {
      const std::string escaped = fmt::format("{:?}", text.substr(0, size));
      quoted.append(escaped, 1, escaped.size() - 2);
    }
    text.remove_prefix(taken);
    limit -= taken;
  }
  return quoted + (text.empty() ? "\"" : "\"...");
}

std::string quote_if_needed(std::string_view text) {
  const std::string quoted = quote(text, text.size());
  return text.empty() || quoted.size() > text.size() + 2 ? quoted : std::string(text);
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  constexpr double kRoundsToNextUnit = 1023.95;
  for (; value >= kRoundsToNextUnit; ++unit) value /= 1024;
  return fmt::format("{:.1f} {}", value, kUnits.at(unit));
}

}  // namespace faro
