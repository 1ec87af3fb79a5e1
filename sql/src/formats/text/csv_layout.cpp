#include "formats/text/csv_layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/numbers.h"
#include "formats/text/text_options.h"
#include "formats/text/times.h"

namespace faro::sql {
namespace {

struct HeadRow {
  std::vector<std::string> fields;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string_view fault;

  std::size_t filled() const { return fields.size() - std::ranges::count(fields, ""); }
};

// Excel names the separator in a first line such as "sep=;".
std::optional<char> take_separator_line(TextWindow& window) {
  const std::string_view start = window.rest().substr(0, 6);
  if (start.size() < 6 || !start.starts_with("sep=") || (start[5] != '\n' && start[5] != '\r'))
    return {};
  const char separator = start[4];
  window.take_line();
  return separator;
}

std::uint64_t skip_csv_top(const TextFile& text) {
  TextWindow window(text, 0);
  auto lines = static_cast<int>(TextOptions(text.options).number("skipRows", 0, 1e6).value_or(0));
  if (lines == 0 && !is_spark_csv(text.file.path)) take_separator_line(window);
  while (lines > 0 && window.take_line()) --lines;
  return window.offset();
}

std::vector<HeadRow> read_head_rows(const TextFile& text, const CsvDialect& dialect,
                                    std::uint64_t start) {
  std::vector<HeadRow> rows;
  CsvRecords records(text, dialect, start);
  const bool keeps_empty = is_spark_csv(text.file.path);
  while (rows.size() < 100 && records.next(rows.empty() ? UINT64_MAX : rows[0].end + 64 * kKiB)) {
    if (records.is_empty_row() && !keeps_empty) continue;
    if (records.fields().size() > kMostCsvFields)
      records.window().fail(records.offset(), ": the row has more than 100,000 fields");
    HeadRow& row = rows.emplace_back(HeadRow{{}, records.offset(), records.window().offset()});
    if (records.fault() != CsvRecords::Fault::none) row.fault = records.fault_text();
    for (const CsvField& field : records.fields())
      row.fields.emplace_back(field.quoted ? field.text : trim(field.text));
  }
  return rows;
}

struct Shape {
  std::size_t width = 1;  // The most common number of fields above 1.
  std::size_t rows = 0;   // That have it.
};

Shape shape_of(const std::vector<HeadRow>& rows) {
  std::map<std::size_t, std::size_t> counts;
  Shape shape;
  for (const HeadRow& row : rows) {
    const std::size_t width = row.fields.size();
    if (width > 1 && row.fault.empty() && ++counts[width] >= shape.rows)
      shape = {width, counts[width]};
  }
  return shape;
}

bool looks_like_header(const HeadRow& row) {
  return row.filled() > 1 && std::ranges::none_of(row.fields, [](const std::string& field) {
           NumberText room;
           return Numeral::parse(field) || Numeral::parse(plain_number(field, ',', room)) ||
                  parse_moment(field, DateOrder::day_first);
         });
}

// A title is narrower than the table, or a spreadsheet has padded it with empty fields.
std::size_t count_title_rows(const std::vector<HeadRow>& rows, const TextFile& text) {
  const std::size_t width = shape_of(rows).width;
  std::size_t titles = 0;
  for (; titles + 1 < rows.size(); ++titles) {
    const HeadRow& row = rows[titles];
    const bool alone = row.filled() == 1 && !row.fields[0].empty();
    const bool set_apart = titles > 0 || rows[titles + 1].start > row.end;
    if (!alone && row.fields.size() + (set_apart ? 0 : 1) >= width) break;
  }
  if (titles == 0 || width == 1) return 0;
  if (rows[titles].fields.size() == width && looks_like_header(rows[titles])) return titles;
  // Otherwise the rows below it are refused for their number of fields.
  if (rows[0].fields.size() == width && width > 2) {
    throw Error(ErrorCode::bad_data,
                text.place(rows[0].start) +
                    ": this may be a title or the header; set the option skipRows to the number of "
                    "lines above the header");
  }
  return 0;
}

std::string guess_separator(const TextFile& text, std::size_t columns) {
  TextWindow window(text, 0);
  if (const auto named = take_separator_line(window)) return {*named};
  const std::uint64_t start = skip_csv_top(text);
  CsvDialect dialect(text.options);
  std::vector<std::string> best;
  std::size_t best_rows = 1;
  for (const char* candidate : {",", ";", "\t", "|"}) {
    dialect.separator = candidate;
    const std::vector<HeadRow> rows = read_head_rows(text, dialect, start);
    const Shape shape = shape_of(rows);
    const auto table =
        std::ranges::find(rows, shape.width, [](const HeadRow& row) { return row.fields.size(); });
    if (2 * shape.rows <= static_cast<std::size_t>(rows.end() - table)) continue;
    if (columns != 0 && shape.width != columns) continue;
    // One column, with a mark in a few of its last values.
    if (table != rows.begin() && (!looks_like_header(*table) || shape.rows < 2)) continue;
    if (shape.rows > best_rows) best.clear();
    if (shape.rows >= best_rows) best.emplace_back(candidate);
    best_rows = std::max(best_rows, shape.rows);
  }
  if (best.size() > 1 && (columns == 0 || best[0] != ",")) {
    throw Error(ErrorCode::bad_data,
                fmt::format("{}: the separator may be {} or {}; set the option sep",
                            quote_if_needed(text.file.path), quote(best[0]), quote(best[1])));
  }
  return best.empty() ? "," : best[0];
}

// As in "a, b", where the space belongs to the separator.
bool has_spaced_fields(const TextFile& text) {
  CsvRecords records(text, CsvDialect(text.options), skip_csv_top(text));
  if (!records.next() || records.fields().size() < 2) return false;
  return std::ranges::all_of(records.fields().subspan(1), [](const CsvField& field) {
    return !field.quoted && field.text.starts_with(' ');
  });
}

std::size_t count_quote_faults(std::span<const DataFile> files, const Options& options,
                               const FormatContext& context) {
  const CsvDialect dialect(options);
  std::size_t faults = 0;
  read_sample(files, options, [&](const DataFile& file, std::uint64_t limit) {
    const TextFile text{file, options, context};
    CsvRecords records(text, dialect, skip_csv_top(text));
    while (records.next(limit)) faults += records.fault() != CsvRecords::Fault::none ? 1 : 0;
    return records.window().offset();
  });
  return faults;
}

std::string header_text(const CsvHead& head) {
  std::vector<std::string> names;
  names.reserve(head.first_row.size());
  for (const std::string& name : head.first_row) names.push_back(quote(to_lower(name), SIZE_MAX));
  return join(names, "\n");
}

}  // namespace

bool is_spark_csv(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("part-") && name.find_first_not_of("0123456789", 5) >= 10 &&
         name.find(".csv") != std::string_view::npos;
}

void guess_csv_dialect(std::span<const DataFile> files, std::size_t columns, Options& options,
                       const FormatContext& context) {
  const auto first = std::ranges::find_if(files, [&](const DataFile& file) {
    return !TextWindow({file, options, context}, 0).at_end();
  });
  if (first == files.end()) return;
  const bool guesses_escape = !options.contains("escape");
  const bool sparks = is_spark_csv(first->path);
  if (guesses_escape) options["escape"] = sparks ? "\\" : "";
  if (!options.contains("sep") && !options.contains("delimiter") && !sparks)
    options["sep"] = guess_separator({*first, options, context}, columns);
  if (!sparks && TextOptions(options).flag("header") == true &&
      has_spaced_fields({*first, options, context}))
    options.emplace("ignoreleadingwhitespace", "true");
  if (!guesses_escape) return;
  const std::size_t faults = count_quote_faults(files, options, context);
  Options other = options;
  other["escape"] = sparks ? "" : "\\";
  if (faults > 0 && count_quote_faults(files, other, context) < faults) options = other;
}

CsvHead::CsvHead(const TextFile& text, const CsvDialect& dialect) : data_start(skip_csv_top(text)) {
  const std::vector<HeadRow> rows = read_head_rows(text, dialect, data_start);
  if (rows.empty()) return;
  if (TextOptions(text.options).flag("header") != true) {
    first_row = rows[0].fields;
    return;
  }
  if (!text.options.contains("skiprows") && !is_spark_csv(text.file.path))
    title_rows = count_title_rows(rows, text);
  const HeadRow& header = rows[title_rows];
  std::string_view fault = header.fault;
  if (!std::ranges::all_of(header.fields, is_text))
    fault = "the text is not UTF-8; set the option encoding, such as to windows-1252";
  if (!fault.empty())
    throw Error(ErrorCode::bad_data, fmt::format("{}: {}", text.place(header.start), fault));
  first_row = header.fields;
  data_start = header.end;
}

void note_csv_header(const CsvHead& head, const DataFile& file, Options& options) {
  const TextOptions given(options);
  if (given.flag("enforceSchema") == true || given.flag("header") != true) return;
  options[kFoundHeader] = header_text(head);
  options[kFoundHeaderFile] = file.path;
}

void check_csv_header(const CsvHead& head, const TextFile& text) {
  const auto expected = TextOptions(text.options).text(kFoundHeader);
  if (!expected || head.first_row.empty() || header_text(head) == expected) return;
  std::vector<std::string> own = split_list(header_text(head), '\n');
  std::vector<std::string> other = split_list(*expected, '\n');
  own.emplace_back("nothing");
  other.emplace_back("nothing");
  const auto [found, wanted] = std::ranges::mismatch(own, other);
  throw Error(
      ErrorCode::bad_data,
      fmt::format("{}: the header has {} in column {}, but that of {} has {}; read them "
                  "apart, or set the option enforceSchema to go by position",
                  quote_if_needed(text.file.path), found->substr(0, 200), found - own.begin() + 1,
                  quote_if_needed(text.options.at(kFoundHeaderFile)), wanted->substr(0, 200)));
}

std::vector<std::string> csv_column_names(const CsvHead& head, const Options& options) {
  const bool has_header = TextOptions(options).flag("header") == true;
  std::map<std::string, int> uses;
  for (const std::string& name : head.first_row) ++uses[to_lower(name)];
  std::vector<std::string> names;
  for (const std::string& given : head.first_row) {
    std::string name = has_header && !given.empty() ? given : "_c";
    if (name != given || uses[to_lower(given)] > 1) {
      name += std::to_string(names.size());
      while (has_header && uses[to_lower(name)]++ > 0) name += '_';
    }
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace faro::sql
