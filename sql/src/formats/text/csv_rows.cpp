#include "formats/text/csv_rows.h"

#include <fmt/core.h>

#include <charconv>

#include "faro/base/text.h"
#include "formats/text/csv_layout.h"
#include "formats/text/text_rows.h"
#include "formats/text/value_parser.h"

namespace faro::sql {
namespace {

class CsvRows final : public TextRows {
 public:
  CsvRows(const SplitRequest& request, const FormatContext& context)
      : TextRows(request, context),
        dialect_(request.options),
        head_(text(), dialect_),
        range_(owned_range(request)),
        records_(text(), dialect_,
                 csv_record_start(text(), dialect_, head_.data_start, range_.start)),
        blanks_(text()),
        parser_(request.options, context) {
    check_csv_header(head_, text());
    for (std::size_t column = 0; column < fillers().size(); ++column) {
      if (fillers()[column] != nullptr) converted_.push_back(column);
    }
  }

 private:
  TextWindow& window() override { return records_.window(); }

  bool next_record() {
    while (records_.next(range_.end)) {
      if (!blanks_.skips(records_)) return true;
      ++empty_rows_;
    }
    if (empty_rows_ > 0) {
      warn(
          text().context,
          fmt::format("{}: skipped {} row{} of nothing but separators; set the option "
                      "skipEmptyRows to false to read nulls",
                      quote_if_needed(text().file.path), empty_rows_, empty_rows_ == 1 ? "" : "s"));
    }
    return false;
  }

  std::string in_column(std::size_t column, std::string_view fault) const {
    const std::string name = column < fields().size() ? " " + quote(fields()[column]->name) : "";
    return fmt::format(", column {}{}: {}", column + 1, name, fault);
  }

  void check_record() {
    const auto quote_fault = [&] {
      return in_column(records_.faulty_field(), records_.fault_text());
    };
    if (records_.fault() == CsvRecords::Fault::open_file)
      window().fail(records_.offset(), quote_fault());
    window().check_utf8(records_.record());
    if (records_.fault() != CsvRecords::Fault::none) reject(records_.offset(), quote_fault);
    const std::size_t count = records_.fields().size();
    if (count == fields().size()) return;
    reject(records_.offset(), [&] {
      return in_column(
          std::min(count, fields().size()),
          fmt::format("the row {} has {} field{} and not {}, with the separator {}; see the "
                      "options sep, and skipRows for a title",
                      quote(records_.record(), 60), count, count == 1 ? "" : "s", fields().size(),
                      quote(dialect_.separator)));
    });
  }

  std::string_view bytes_of(std::string_view spelled) {
    bytes_.clear();
    for (std::size_t at = 1; at + 2 < spelled.size(); at += 3) {
      std::uint8_t byte = 0;
      std::from_chars(&spelled[at], &spelled[at + 2], byte, 16);
      bytes_.append_le(byte);
    }
    return as_text(bytes_.view());
  }

  void convert(std::size_t column, std::size_t row) {
    ColumnFiller& filler = *fillers()[column];
    const bool binary = filler.type().kind == DataType::Kind::binary;
    const bool as_string = binary || filler.type().kind == DataType::Kind::string;
    if (column >= records_.fields().size()) return filler.set_null(row);
    const auto value = blanks_.value_of(records_.fields()[column], as_string);
    if (!value || blanks_.is_lone_null(records_)) return filler.set_null(row);
    if (binary && is_spark_binary(*value)) return filler.set_text(row, bytes_of(*value));
    if (parser_.parse(*value, filler, row)) return;
    filler.set_null(row);
    reject(records_.offset(), [&] {
      const bool may_be_header =
          records_.offset() == head_.data_start && !text().options.contains("header");
      return in_column(column, parser_.misfit(*value, filler.type())) +
             (may_be_header ? ", or set the option header if this is one" : "");
    });
  }

  std::optional<std::string_view> read_row(std::size_t row) override {
    if (!next_record()) return {};
    check_record();
    for (const std::size_t column : converted_) convert(column, row);
    return records_.record();
  }

  CsvDialect dialect_;
  CsvHead head_;
  ByteRange range_;
  CsvRecords records_;
  CsvBlanks blanks_;
  ValueParser parser_;
  std::vector<std::size_t> converted_;
  Buffer bytes_;
  std::uint64_t empty_rows_ = 0;
};

}  // namespace

CsvBlanks::CsvBlanks(const TextFile& text)
    : null_(TextOptions(text.options).text("nullValue").value_or("")),
      skips_empty_(
          TextOptions(text.options).flag("skipEmptyRows").value_or(!is_spark_csv(text.file.path))) {
}

std::optional<std::string_view> CsvBlanks::value_of(const CsvField& field, bool as_string) const {
  std::string_view text = field.text;
  if (as_string && field.quoted) return text;
  if (!as_string && !text.empty() && (text.front() <= ' ' || text.back() <= ' ')) text = trim(text);
  if (text.empty() || text == null_) return {};
  return text;
}

std::unique_ptr<ChunkSource> open_csv_rows(const SplitRequest& request,
                                           const FormatContext& context) {
  return std::make_unique<CsvRows>(request, context);
}

}  // namespace faro::sql
