#include "formats/text/csv_records.h"

#include <algorithm>

#include "formats/text/text_options.h"

namespace faro::sql {
namespace {

// With this limit, a split can tell that it does not start inside quotes without reading all that
// is before it.
constexpr std::ptrdiff_t kLongestQuoted = 4 * kMiB;

bool ends_line(char c) { return c == '\n' || c == '\r'; }

}  // namespace

CsvDialect::CsvDialect(const Options& options) {
  const TextOptions given(options);
  const char* name = options.contains("sep") ? "sep" : "delimiter";
  separator = given.text(name).value_or(",");
  if (separator == "\\t") separator = "\t";
  quote = given.character("quote", '"');
  escape = given.character("escape", '\\');
  if (escape == 0) escape = quote;
  comment = given.character("comment", 0);
  trim_left = given.flag("ignoreLeadingWhiteSpace").value_or(false);
  trim_right = given.flag("ignoreTrailingWhiteSpace").value_or(false);
  multi_line = given.flag("multiLine");
  if (separator.empty() || separator.size() > 16 || std::ranges::any_of(separator, ends_line) ||
      separator.find(quote) != std::string::npos) {
    if (!given.text(name)) given.refuse("quote", "something else than the separator");
    given.refuse(name, "1 to 16 bytes without a quote or a line's end");
  }
}

CsvRecords::CsvRecords(const TextFile& text, const CsvDialect& dialect, std::uint64_t start,
                       bool in_quotes)
    : dialect_(dialect), window_(text, start), in_quotes_(in_quotes) {
  for (const char c : {dialect.separator[0], '\n', '\r'})
    stops_plain_[static_cast<std::uint8_t>(c)] = true;
  for (const char c : {dialect.quote, dialect.escape, '\n', '\r'})
    stops_quoted_[static_cast<std::uint8_t>(c)] = true;
}

bool CsvRecords::is_separator(const char* at) const {
  const std::string& separator = dialect_.separator;
  return *at == separator[0] &&
         (separator.size() == 1 || std::string_view(at, end_).starts_with(separator));
}

const char* CsvRecords::skip_blanks(const char* at) const {
  while ((*at == ' ' || *at == '\t') && !is_separator(at)) ++at;
  return at;
}

const char* CsvRecords::scan_plain(const char* start) const {
  for (const char* at = start;; ++at) {
    while (!stops_plain_[static_cast<std::uint8_t>(*at)]) ++at;
    if (ends_line(*at) || is_separator(at)) return at;
  }
}

void CsvRecords::note(Fault fault) {
  if (fault <= fault_) return;
  fault_ = fault;
  faulty_field_ = fields_.size() - 1;
}

const char* CsvRecords::scan_quoted(const char* start) {
  CsvField& field = fields_.emplace_back(CsvField{.quoted = true});
  const char* at = start;
  for (;; ++at) {
    while (!stops_quoted_[static_cast<std::uint8_t>(*at)]) ++at;
    if (at == end_ || (ends_line(*at) && dialect_.multi_line == false)) break;
    if (ends_line(*at)) continue;
    // A doubled quote is one quote, whatever the escape is.
    if (at[1] == dialect_.quote || at[1] == *at) {
      field.escaped = any_escaped_ = true;
      ++at;
    } else if (*at == dialect_.quote) {
      break;
    }
  }
  field.text = {start, at};
  if (at - start > kLongestQuoted && !dialect_.multi_line) {
    note(Fault::open_file);
    return end_;
  }
  if (ends_line(*at)) {
    if (at == end_ && !window_.ended()) return nullptr;
    note(dialect_.multi_line == false ? Fault::open_line : Fault::open_file);
    return at;
  }
  const char* after = skip_blanks(at + 1);
  if (ends_line(*after) || is_separator(after)) return after;
  note(Fault::after_quote);
  after = scan_plain(after);
  field = {{start, after}};
  return after;
}

const char* CsvRecords::scan_record(const char* start) {
  fields_.clear();
  fault_ = Fault::none;
  any_escaped_ = false;
  for (const char* at = start;; at += dialect_.separator.size()) {
    if (dialect_.trim_left) at = skip_blanks(at);
    if (in_quotes_ && fields_.empty()) {
      at = scan_quoted(at);
    } else if (*at == dialect_.quote && *at != 0) {
      at = scan_quoted(at + 1);
    } else {
      const char* first = std::exchange(at, scan_plain(at));
      const char* last = at;
      while (dialect_.trim_right && last > first && (last[-1] == ' ' || last[-1] == '\t')) --last;
      fields_.push_back({{first, last}});
    }
    if (at == nullptr || fault_ == Fault::open_file) return at;
    // A last CR may yet get its LF.
    if (ends_line(*at)) return at + 1 >= end_ && !window_.ended() ? nullptr : at;
    // The rest is scanned, to find the record's end, but takes no memory.
    if (fields_.size() > kMostCsvFields) fields_.pop_back();
  }
}

void CsvRecords::unescape() {
  char* out = reinterpret_cast<char*>(unescaped_.room(record_.size()));
  for (CsvField& field : fields_) {
    if (!field.escaped) continue;
    const char* start = out;
    const std::string_view text = field.text;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if ((text[at] == dialect_.quote || text[at] == dialect_.escape) && at + 1 < text.size() &&
          (text[at + 1] == dialect_.quote || text[at + 1] == text[at]))
        ++at;
      *out++ = text[at];
    }
    field.text = {start, out};
  }
}

bool CsvRecords::next(std::uint64_t end) {
  while (fault_ != Fault::open_file && (window_.offset() < end || in_quotes_) &&
         !window_.at_end()) {
    const std::string_view rest = window_.rest();
    if (dialect_.comment != 0 && rest[0] == dialect_.comment && !in_quotes_) {
      window_.take_line();
      continue;
    }
    end_ = rest.data() + rest.size();
    const char* stop = scan_record(rest.data());
    if (stop == nullptr) {
      window_.fill();
      continue;
    }
    in_quotes_ = false;
    record_ = {rest.data(), stop};
    const std::size_t line_end = *stop == '\r' && stop[1] == '\n' ? 2 : 1;
    window_.consume(std::min(record_.size() + line_end, rest.size()));
    if (fields_.size() == 1 && skip_blanks(rest.data()) == stop && fault_ == Fault::none) continue;
    if (any_escaped_) unescape();
    return true;
  }
  return false;
}

std::string_view CsvRecords::fault_text() const {
  if (fault_ == Fault::after_quote)
    return "text follows a closing quote; set the option escape to what comes before a quote in a "
           "value, or the option quote to nothing";
  if (fault_ == Fault::open_line) return "a quote is not closed on its line; unset multiLine";
  return "a quote is not closed, in the file or within 4 MiB; see the options escape, quote and "
         "multiLine";
}

bool CsvRecords::is_empty_row() const {
  return fields_.size() > 1 && std::ranges::all_of(fields_, [](const CsvField& field) {
           return field.text.empty() && !field.quoted;
         });
}

// A line starts either a record or inside quotes. Both readings are followed from some way back,
// until they agree or one meets a quote that is never closed. That one is false, or else the split
// that owns the quote fails.
std::uint64_t csv_record_start(const TextFile& text, const CsvDialect& dialect, std::uint64_t first,
                               std::uint64_t offset) {
  if (offset <= first) return first;
  if (dialect.quote == 0 || dialect.multi_line == false) return text.line_start(offset);
  const auto follow = [&](std::uint64_t from, bool in_quotes) -> std::optional<std::uint64_t> {
    CsvRecords records(text, dialect, from, in_quotes);
    while (records.next(offset)) {
    }
    if (records.fault() == CsvRecords::Fault::open_file) return {};
    return records.window().offset();
  };
  for (std::uint64_t back = 16 * kKiB; back < offset - first; back *= 8) {
    const std::uint64_t from = text.line_start(offset - back);
    const auto outside = follow(from, false);
    const auto inside = follow(from, true);
    if (outside && (!inside || inside == outside)) return *outside;
    if (inside && !outside) return *inside;
  }
  return follow(first, false).value_or(text.file.version.size);
}

bool is_spark_binary(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return false;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const char c = text[at];
    if (at % 3 == 0 ? c != ' ' : (c < '0' || c > '9') && (c < 'A' || c > 'F')) return false;
  }
  return text.size() == 2 || text.size() % 3 == 1;
}

}  // namespace faro::sql
