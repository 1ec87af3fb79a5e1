#include "files/name_pattern.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cwctype>

#include "faro/base/text.h"

namespace faro {
namespace {

// A byte that is not UTF-8 counts as a character. UTF-8 sorts as its characters do.
std::string_view take_character(std::string_view& text) {
  const auto size = static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(text[0])));
  const std::string_view character =
      text.substr(0, size > 1 && is_utf8(text.substr(0, size)) ? size : 1);
  text.remove_prefix(character.size());
  return character;
}

std::string_view take_unescaped(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  return take_character(pattern);
}

// Takes one character, range or name such as [:digit:] of a class, and says whether it has `c`.
bool take_member(std::string_view& pattern, std::string_view c) {
  if (const std::size_t end = pattern.find(":]", 2);
      pattern.starts_with("[:") && end != std::string_view::npos) {
    const std::wctype_t kind = std::wctype(std::string(pattern.substr(2, end - 2)).c_str());
    pattern.remove_prefix(end + 2);
    return c.size() == 1 && std::iswctype(static_cast<std::uint8_t>(c[0]), kind) != 0;
  }
  const std::string_view low = take_unescaped(pattern);
  if (pattern.size() < 2 || pattern[0] != '-' || pattern[1] == ']') return c == low;
  pattern.remove_prefix(1);
  const std::string_view high = take_unescaped(pattern);
  return low <= c && c <= high;
}

// Takes what stands for one character, and says whether that may be `c`.
bool take_element(std::string_view& pattern, std::string_view c) {
  if (pattern[0] == '?') {
    pattern.remove_prefix(1);
    return true;
  }
  if (pattern[0] == '[') {
    const bool negated = pattern.starts_with("[!") || pattern.starts_with("[^");
    bool found = false;
    for (std::string_view rest = pattern.substr(negated ? 2 : 1); !rest.empty();) {
      found |= take_member(rest, c);
      if (!rest.starts_with(']')) continue;
      pattern = rest.substr(1);
      return found != negated;
    }
  }
  return take_unescaped(pattern) == c;
}

}  // namespace

std::optional<std::string> NamePattern::literal() const {
  std::string name;
  for (std::string_view rest = pattern_; !rest.empty(); name += take_unescaped(rest)) {
    if (rest[0] == '*' || rest[0] == '?' || rest[0] == '[') return std::nullopt;
  }
  return name;
}

bool NamePattern::matches(std::string_view name) const {
  if (name.starts_with('.') && !pattern_.starts_with('.')) return false;
  // After a mismatch, only the last star needs to take one more character.
  std::optional<std::string_view> after_star;
  std::string_view starred;
  std::string_view pattern = pattern_;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = pattern;
      starred = name;
    } else if (pattern.empty() || !take_element(pattern, take_character(name))) {
      if (!after_star) return false;
      take_character(starred);
      name = starred;
      pattern = *after_star;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace faro
