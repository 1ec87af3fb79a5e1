#include "formats/text/csv_types.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/csv_layout.h"
#include "formats/text/csv_rows.h"
#include "formats/text/text_options.h"
#include "formats/text/value_parser.h"

namespace faro::sql {
namespace {

struct SampledValue {
  const DataFile* file;
  std::uint64_t offset;
  std::size_t column;
  std::string_view text;
};

// Malformed rows are left to the readers. Returns whether the sample was the whole table.
bool sample_csv_values(std::span<const DataFile> files, std::size_t columns, const Options& options,
                       const FormatContext& context,
                       const std::function<void(const SampledValue&)>& take) {
  const CsvDialect dialect(options);
  const bool keeps_ragged = mode_of(options) == ReadMode::permissive;
  return read_sample(files, options, [&](const DataFile& file, std::uint64_t limit) {
    const TextFile text{file, options, context};
    const CsvHead head(text, dialect);
    check_csv_header(head, text);
    const CsvBlanks blanks(text);
    CsvRecords records(text, dialect, head.data_start);
    while (records.next(std::max(limit, head.data_start + 1))) {
      const auto fields = records.fields();
      if (records.fault() != CsvRecords::Fault::none || (fields.size() != columns && !keeps_ragged))
        continue;
      for (std::size_t column = 0; column < std::min(columns, fields.size()); ++column) {
        if (const auto value = blanks.value_of(fields[column], false))
          take({&file, records.offset(), column, *value});
      }
    }
    return records.window().at_end() ? std::optional(records.window().offset()) : std::nullopt;
  });
}

/// A value to show in a message.
struct Example {
  const DataFile* file = nullptr;
  std::uint64_t offset = 0;
  std::string text;

  void keep_first(const SampledValue& value) {
    if (file == nullptr) *this = {value.file, value.offset, quote(value.text, 60)};
  }
  std::string place(const Field& column, const Options& options,
                    const FormatContext& context) const {
    return fmt::format("{}, column {}", TextFile{*file, options, context}.place(offset),
                       quote(column.name));
  }
};

/// Which of two spellings all values of a column can have.
struct Readings {
  bool first = false;
  bool second = false;
  Example telling;  // The first value for which it matters.

  bool open() const { return first || second; }
  void add(const SampledValue& value, bool as_first, bool as_second, bool matters) {
    first &= as_first;
    second &= as_second;
    if (matters) telling.keep_first(value);
  }
};

// Where semicolons part the fields, a point may well part the thousands.
void add_as_number(Readings& readings, const SampledValue& value, bool semicolons) {
  NumberText room;
  const auto reads = [&](char point) {
    return Numeral::parse(plain_number(value.text, point, room)).has_value();
  };
  const bool has_comma = value.text.find(',') != std::string_view::npos;
  if (has_comma || value.text.find('.') != std::string_view::npos) {
    readings.add(value, reads('.'), reads(','), has_comma || semicolons);
  } else if (!reads('.') && !is_non_finite(value.text)) {
    readings = {};
  }
}

void add_as_date(Readings& readings, const SampledValue& value) {
  if (parse_moment(value.text, DateOrder::unknown)) return;
  readings.add(value, parse_moment(value.text, DateOrder::day_first).has_value(),
               parse_moment(value.text, DateOrder::month_first).has_value(), true);
}

bool shows_first(const Readings& readings) { return readings.first && !readings.second; }
bool shows_second(const Readings& readings) { return readings.second && !readings.first; }
bool is_undecided(const Readings& readings) {
  return readings.first && readings.second && readings.telling.file != nullptr;
}

class TypeGuess {
 public:
  void add(const SampledValue& value, ValueParser& parser) {
    const std::string_view spelled = parser.respelled(value.text);
    if (const auto number = Numeral::parse(spelled)) {
      number_.add(*number);
      count(numbers, value);
    } else if (is_non_finite(spelled)) {
      number_.add_non_finite();
      count(numbers, value);
    } else if (equal_ignoring_case(value.text, "true") ||
               equal_ignoring_case(value.text, "false")) {
      count(flags, value);
    } else if (parser.moment(value.text, DataType::Kind::date) &&
               value.text.find(':') == std::string_view::npos) {
      count(times, value);
    } else if (parser.moment(value.text, DataType::Kind::timestamp)) {
      has_time_ = true;
      count(times, value);
    } else {
      count(texts, value);
    }
  }

  DataType type(bool whole_table) const {
    using enum DataType::Kind;
    if (odd_value() != nullptr) return {string};
    switch (most()) {
      case numbers: return number_.type(whole_table);
      case flags: return {boolean};
      case times: return {has_time_ ? timestamp : date};
      default: return {string};
    }
  }

  /// One that keeps a column from the type that most of its values have.
  const Example* odd_value() const {
    for (std::size_t sort = 0; sort < counts_.size() && most() != texts; ++sort) {
      if (sort != most() && counts_[sort] > 0) return &examples_[sort];
    }
    return nullptr;
  }

 private:
  enum Sort : std::uint8_t { texts, numbers, flags, times };

  void count(Sort sort, const SampledValue& value) {
    if (counts_[sort]++ == 0) examples_[sort].keep_first(value);
  }
  Sort most() const {
    return static_cast<Sort>(std::ranges::max_element(counts_) - counts_.begin());
  }

  std::array<std::uint64_t, 4> counts_{};
  std::array<Example, 4> examples_;
  NumberGuess number_;
  bool has_time_ = false;
};

}  // namespace

void guess_csv_spelling(std::span<const DataFile> files, const Schema& schema, Options& options,
                        const FormatContext& context) {
  using enum DataType::Kind;
  std::vector<Readings> numbers(schema.size());  // With a point, or with a comma.
  std::vector<Readings> dates(schema.size());    // With the day first, or the month.
  const bool semicolons = CsvDialect(options).separator == ";";
  const bool has_pattern = options.contains("dateformat") || options.contains("timestampformat") ||
                           options.contains("timestampntzformat");
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const DataType::Kind kind = schema[i].type.kind;
    if ((kind == null || (kind >= int8 && kind <= decimal)) &&
        !options.contains("decimalseparator"))
      numbers[i] = {true, true};
    if ((kind == null || (kind >= date && kind <= timestamp_ntz)) && !has_pattern)
      dates[i] = {true, true};
  }
  sample_csv_values(files, schema.size(), options, context, [&](const SampledValue& value) {
    if (numbers[value.column].open()) add_as_number(numbers[value.column], value, semicolons);
    if (dates[value.column].open()) add_as_date(dates[value.column], value);
  });

  const auto refuse_undecided = [&](const std::vector<Readings>& all, std::string_view advice) {
    const auto found = std::ranges::find_if(all, is_undecided);
    if (found == all.end()) return;
    const Field& column = schema[static_cast<std::size_t>(found - all.begin())];
    throw Error(ErrorCode::bad_data,
                fmt::format("{}: in {}, {}", found->telling.place(column, options, context),
                            found->telling.text, advice));
  };

  const bool point = std::ranges::any_of(numbers, shows_first);
  if (point == std::ranges::any_of(numbers, shows_second)) {
    refuse_undecided(numbers,
                     "the mark may start the decimals or part the thousands; set the "
                     "option decimalSeparator to \",\" or \".\"");
  } else if (!point) {
    options["decimalseparator"] = ",";
  } else if (std::ranges::any_of(numbers,
                                 [](const Readings& r) { return r.first && r.telling.file; })) {
    options["decimalseparator"] = ".";
  }

  const bool day_first = std::ranges::any_of(dates, shows_first);
  if (day_first == std::ranges::any_of(dates, shows_second)) {
    refuse_undecided(dates,
                     "the day or the month may come first; set the option dateFormat or "
                     "timestampFormat, such as to \"d/M/yyyy\" or \"M/d/yyyy H:mm\"");
  } else {
    options[kFoundDateOrder] = day_first ? "d" : "m";
  }
}

void infer_csv_types(std::span<const DataFile> files, Schema& schema, const Options& options,
                     const FormatContext& context) {
  ValueParser parser(options, context);
  std::vector<TypeGuess> guesses(schema.size());
  const bool whole_table = sample_csv_values(
      files, schema.size(), options, context,
      [&](const SampledValue& value) { guesses[value.column].add(value, parser); });
  for (std::size_t i = 0; i < schema.size(); ++i) {
    schema[i].type = guesses[i].type(whole_table);
    if (const Example* odd = guesses[i].odd_value()) {
      warn(context, fmt::format("{}: {} makes this a STRING; see the options header and nullValue, "
                                "or give a schema",
                                odd->place(schema[i], options, context), odd->text));
    }
  }
}

}  // namespace faro::sql
