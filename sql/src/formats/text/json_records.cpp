#include "formats/text/json_records.h"

#include <fmt/core.h>

#include "faro/base/text.h"
#include "formats/text/text_options.h"

namespace faro::sql {

bool JsonRecords::spans_lines(const TextFile& text) {
  JsonRecords records(text, 0);
  const char first = records.skip_space();
  if (first != '{') return first == '[';
  // A first line that is only cut short is a malformed row, unless the lines below complete it.
  JsonCursor& cursor = records.cursor_;
  for (TextWindow& window = records.window_;; window.fill()) {
    const std::string_view rest = window.rest();
    cursor.start(rest);
    try {
      if (cursor.take_value().find_first_of("\r\n") != std::string_view::npos) return true;
      return trim(rest.substr(0, rest.find_first_of("\r\n"))
                      .substr(static_cast<std::size_t>(cursor.position() - rest.data())))
          .starts_with('{');
    } catch (const JsonSyntax& syntax) {
      if (trim(rest.substr(0, rest.find_first_of("\r\n"))) == "{") return true;
      if (window.ended() || rest.data() + rest.size() - syntax.at > 12) return false;
    }
  }
}

JsonRecords::JsonRecords(const TextFile& text, std::uint64_t start)
    : window_(text, start), multi_line_(TextOptions(text.options).flag("multiLine") == true) {}

// Returns the next character, or an LF at the end.
char JsonRecords::skip_space() {
  while (!window_.at_end()) {
    cursor_.start(window_.rest());
    const bool only_space = cursor_.at_end();
    window_.consume(static_cast<std::size_t>(cursor_.position() - window_.rest().data()));
    if (!only_space) return window_.rest()[0];
  }
  return '\n';
}

std::optional<std::string_view> JsonRecords::next_value() {
  for (char next = skip_space(); next == (place_ == Place::top ? '[' : ']'); next = skip_space()) {
    place_ = place_ == Place::top ? Place::array_start : Place::top;
    window_.consume(1);
  }
  if (place_ == Place::top && window_.at_end()) return {};
  if (place_ == Place::after_element) {
    if (skip_space() != ',') window_.fail(window_.offset(), ": a comma or ] is missing");
    window_.consume(1);
  }
  for (;; window_.fill()) {
    const std::string_view rest = window_.rest();
    const char* const end = rest.data() + rest.size();
    cursor_.start(rest);
    try {
      const std::string_view value = cursor_.take_value();
      if (cursor_.position() == end && !window_.ended()) continue;
      window_.consume(static_cast<std::size_t>(cursor_.position() - rest.data()));
      if (place_ != Place::top) place_ = Place::after_element;
      return value;
    } catch (const JsonSyntax& syntax) {
      // The window may end inside an escape.
      if (window_.ended() || end - syntax.at > 12)
        window_.fail(window_.offset_of(syntax.at), describe(syntax, rest));
    }
  }
}

std::optional<std::string_view> JsonRecords::next(std::uint64_t end) {
  while (window_.offset() < end) {
    const auto record = multi_line_ ? next_value() : window_.take_line();
    if (!record) break;
    if (!record->starts_with('{') && trim(*record).empty()) continue;
    window_.check_utf8(*record);
    return record;
  }
  return {};
}

std::string JsonRecords::describe(const JsonSyntax& syntax, std::string_view record) const {
  const auto at = static_cast<std::size_t>(syntax.at - record.data());
  std::string_view there = record.substr(at, 21);
  there = there.substr(0, there.find_first_of("\r\n"));
  const std::string fault =
      there.empty() ? syntax.fault : fmt::format("{} at {}", syntax.fault, quote(there, 20));
  if (multi_line_) return ": " + fault;
  const bool may_span = at == record.size() || trim(record).starts_with('[');
  return fmt::format(", column {}: {}{}", at + 1, fault,
                     may_span ? "; set the option multiLine unless each line is a row" : "");
}

}  // namespace faro::sql
