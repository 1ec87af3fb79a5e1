#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace faro::sql::dialect {

/// PCRE2's pattern for one of java.util.regex. Throws for one that is malformed, or that has a part
/// whose meaning PCRE2 cannot give.
std::string translate_regex(std::string_view java);

/// A pattern of Java's and its last match. It belongs to one thread.
class Regex {
 public:
  explicit Regex(std::string_view java);
  ~Regex();

  /// The text is UTF-8, and must outlive the matches.
  void start(std::string_view text);
  /// Moves to the next match, as Matcher.find does. Throws if that takes too many steps.
  bool find();

  int groups() const;
  /// A view into the text, or nothing if the group took no part.
  std::optional<std::string_view> group(int number) const;
  /// Expands $1 and ${name}, and takes what follows a backslash as it is.
  void append_replacement(std::string& out, std::string_view replacement) const;

 private:
  struct Compiled;
  int take_group(std::string_view& replacement) const;

  std::unique_ptr<Compiled> compiled_;
  std::string_view text_;
  std::size_t next_ = 0;
};

}  // namespace faro::sql::dialect
