#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace faro::sql::dialect {

/// One of Spark's datetime patterns, read as strictly as Java reads it. The TimePattern of files is
/// lenient on purpose, so it would give a value where Spark gives an error or a NULL.
class DatetimePattern {
 public:
  struct Parsed {
    std::int64_t local_micros = 0;
    std::string_view zone{};  ///< As the text has it, or empty.
  };

  /// Throws for a pattern that Spark refuses, or that has a letter that faro lacks.
  explicit DatetimePattern(std::string_view pattern);

  /// Throws if the pattern is only for printing.
  std::optional<Parsed> parse(std::string_view text) const;
  /// `offset` is in seconds.
  std::string& append(std::string& out, std::int64_t local_micros, int offset,
                      std::string_view zone) const;

 private:
  struct Part {
    char letter = 0;  // Also a bracket, or 0 for a literal.
    int count = 1;
    char literal = 0;
    int reserved = 0;  // The digits of the numbers of fixed width that follow at once.
  };
  struct Reader;

  void reserve_digits();
  [[noreturn]] void refuse(std::string_view fault) const;

  std::string pattern_;
  std::vector<Part> parts_;
  bool can_parse_ = true;
};

}  // namespace faro::sql::dialect
