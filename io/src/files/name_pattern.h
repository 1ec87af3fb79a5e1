#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace faro {

/// The part of a glob between two slashes, with `*`, `?`, classes and backslashes. fnmatch would
/// need a UTF-8 locale, and even then lets `??` match one character of two bytes.
class NamePattern {
 public:
  explicit NamePattern(std::string_view pattern) : pattern_(pattern) {}

  /// The one name that it matches, if it has no wildcard.
  std::optional<std::string> literal() const;
  /// As in a shell, only a dot matches a dot at the start.
  bool matches(std::string_view name) const;

 private:
  std::string_view pattern_;
};

}  // namespace faro
