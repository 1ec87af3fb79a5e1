#pragma once

#include <array>

#include "formats/text/text_window.h"

namespace faro::sql {

/// A record with more shows only one more.
inline constexpr std::size_t kMostCsvFields = 100'000;

/// How a CSV file sets its fields apart. A character that is 0 is not used.
struct CsvDialect {
  /// Throws for bad options. The default escape is Spark's backslash.
  explicit CsvDialect(const Options& options);

  std::string separator;
  char quote;
  char escape;
  char comment;
  bool trim_left;
  bool trim_right;
  /// If true, a quoted value may have any size. If false, it may not hold a line's end.
  std::optional<bool> multi_line;
};

struct CsvField {
  std::string_view text;
  bool quoted = false;
  bool escaped = false;
};

/// Cuts CSV into records and fields. It skips blank lines and comments.
class CsvRecords {
 public:
  enum class Fault : std::uint8_t {
    none,
    after_quote,  ///< Text follows a closing quote.
    open_line,    ///< A quote is open at the end of a line, where none may be.
    open_file,    ///< A quote is never closed, so no record can follow.
  };

  /// A record starts at `start`, or with `in_quotes` a quoted value goes on there.
  CsvRecords(const TextFile& text, const CsvDialect& dialect, std::uint64_t start,
             bool in_quotes = false);

  /// Returns false if no further record starts before `end`.
  bool next(std::uint64_t end = UINT64_MAX);

  /// These are valid until the next call.
  std::span<const CsvField> fields() const { return fields_; }
  std::string_view record() const { return record_; }
  std::uint64_t offset() const { return window_.offset_of(record_.data()); }
  Fault fault() const { return fault_; }
  /// The field that has the fault.
  std::size_t faulty_field() const { return faulty_field_; }
  /// What the fault is, and what to do.
  std::string_view fault_text() const;
  /// Whether it has several fields, and nothing in them.
  bool is_empty_row() const;

  TextWindow& window() { return window_; }

 private:
  // Each returns where it stopped, or null if it needs more text.
  const char* scan_record(const char* start);
  const char* scan_quoted(const char* start);
  const char* scan_plain(const char* start) const;
  const char* skip_blanks(const char* at) const;
  bool is_separator(const char* at) const;
  void note(Fault fault);
  void unescape();

  CsvDialect dialect_;
  TextWindow window_;
  bool in_quotes_;
  std::array<bool, 256> stops_plain_{};
  std::array<bool, 256> stops_quoted_{};
  const char* end_ = nullptr;
  std::string_view record_;
  std::vector<CsvField> fields_;
  bool any_escaped_ = false;
  Buffer unescaped_;
  Fault fault_ = Fault::none;
  std::size_t faulty_field_ = 0;
};

/// Where the first record starts that does not start before `offset`. One starts at `first`.
std::uint64_t csv_record_start(const TextFile& text, const CsvDialect& dialect, std::uint64_t first,
                               std::uint64_t offset);

/// Whether it is bytes as Spark writes them into CSV, such as "[00 FF]".
bool is_spark_binary(std::string_view text);

}  // namespace faro::sql
