#pragma once

#include "formats/text/json_cursor.h"
#include "formats/text/text_window.h"

namespace faro::sql {

/// Cuts JSON into records. They are its lines, or with `multiLine` its values and the elements of
/// its arrays, which need not fit in memory together.
class JsonRecords {
 public:
  /// Whether the file starts with an array, or with a value that is not one line.
  static bool spans_lines(const TextFile& text);

  JsonRecords(const TextFile& text, std::uint64_t start);

  /// Nothing if no further record starts before `end`. With `multiLine`, it throws for bad syntax,
  /// after which no record can be found.
  std::optional<std::string_view> next(std::uint64_t end);

  TextWindow& window() { return window_; }
  /// Such as ", column 7: " and the fault, for a place in the last record.
  std::string describe(const JsonSyntax& syntax, std::string_view record) const;

 private:
  enum class Place : std::uint8_t { top, array_start, after_element };

  char skip_space();
  std::optional<std::string_view> next_value();

  TextWindow window_;
  bool multi_line_;
  Place place_ = Place::top;
  JsonCursor cursor_;
};

/// Starts the cursor on a record, calls `take_object`, and throws JsonSyntax unless it is one.
template <class Take>
void take_json_record(JsonCursor& cursor, std::string_view record, const Take& take_object) {
  cursor.start(record);
  if (cursor.peek() != JsonCursor::Token::object) cursor.fail("a row needs to be an object");
  take_object();
  if (!cursor.at_end()) cursor.fail("text follows the object");
}

}  // namespace faro::sql
