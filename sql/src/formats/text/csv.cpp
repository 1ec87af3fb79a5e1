#include <fmt/core.h>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/csv_layout.h"
#include "formats/text/csv_rows.h"
#include "formats/text/csv_types.h"
#include "formats/text/text_options.h"
#include "formats/text/value_printer.h"

namespace faro::sql {
namespace {

void check_flat(const Schema& schema) {
  for (const Field& field : schema) {
    if (field.type.kind < DataType::Kind::array) continue;
    throw Error(ErrorCode::unsupported,
                fmt::format("the column {} is {}, which CSV cannot hold; use json or parquet",
                            quote(field.name), field.type.text()));
  }
}

// A schema names the columns by position. That cannot be meant if the header has them elsewhere.
void check_given_names(const Schema& given, const CsvHead& head, const TextFile& text) {
  const TextOptions options(text.options);
  const auto enforce = options.flag("enforceSchema");
  if (options.flag("header") != true || enforce == true) return;
  const std::vector<std::string>& names = head.first_row;
  for (std::size_t i = 0; i < std::min(given.size(), names.size()); ++i) {
    const auto same = std::bind_front(equal_ignoring_case, std::string_view(given[i].name));
    if (same(names[i]) || (!enforce && std::ranges::none_of(names, same))) continue;
    throw Error(
        ErrorCode::bad_data,
        fmt::format("{}: the header has {} in column {}, but the schema has {}; change the "
                    "schema, or set the option enforceSchema to go by position",
                    quote_if_needed(text.file.path), quote(names[i]), i + 1, quote(given[i].name)));
  }
}

class CsvPrinter {
 public:
  explicit CsvPrinter(const Options& options)
      : dialect_(options),
        null_(TextOptions(options).text("nullValue").value_or("")),
        quotes_all_(TextOptions(options).flag("quoteAll").value_or(false)) {
    if (dialect_.quote == 0) TextOptions(options).refuse("quote", "one character");
    for (const char c : dialect_.separator + dialect_.quote + "\r\n")
      special_[static_cast<std::uint8_t>(c)] = true;
  }

  void append(Buffer& out, std::size_t column, std::string_view text) const {
    if (column > 0) out.append(as_bytes(dialect_.separator));
    if (!needs_quotes(text)) return out.append(as_bytes(text));
    out.append_le(dialect_.quote);
    for (const char c : text) {
      if (c == dialect_.quote || c == dialect_.escape) out.append_le(dialect_.escape);
      out.append_le(c);
    }
    out.append_le(dialect_.quote);
  }

  void append_null(Buffer& out, std::size_t column, bool alone) const {
    // Readers skip an empty line.
    if (alone && null_.empty()) return append(out, column, "");
    if (column > 0) out.append(as_bytes(dialect_.separator));
    out.append(as_bytes(null_));
  }

  void check_lone_value(std::string_view text) const {
    if (!text.empty() || !null_.empty()) return;
    throw Error(ErrorCode::bad_data,
                "in a CSV file of one column, an empty string would come back as a null; set the "
                "option nullValue, both to write and to read");
  }

 private:
  bool needs_quotes(std::string_view text) const {
    if (quotes_all_ || text.empty() || text == null_) return true;
    const auto is_blank = [](char c) { return static_cast<std::uint8_t>(c) <= ' '; };
    return is_blank(text.front()) || is_blank(text.back()) || text.starts_with('#') ||
           text.starts_with("\xef\xbb\xbf") || std::ranges::any_of(text, [&](char c) {
             return special_[static_cast<std::uint8_t>(c)];
           });
  }

  CsvDialect dialect_;
  std::string null_;
  bool quotes_all_;
  std::array<bool, 256> special_{};
};

// Spark reads a BINARY as the bytes of its text, so no other bytes can come back.
void check_binary_is_text(const ColumnView& column, std::size_t row) {
  if (is_utf8(column.text(row)) && !is_spark_binary(column.text(row))) return;
  throw Error(ErrorCode::bad_data,
              fmt::format("the column {} has the bytes {}, which CSV cannot hold; write them as "
                          "hex or base64, or use json or parquet",
                          quote(column.field->name), quote(column.text(row), 20)));
}

class CsvFormat final : public TextBasedFormat {
 public:
  std::vector<std::string_view> read_options() const override {
    return {"header",
            "inferSchema",
            "samplingRatio",
            "enforceSchema",
            "sep",
            "delimiter",
            "quote",
            "escape",
            "comment",
            "multiLine",
            "lineSep",
            "skipRows",
            "skipEmptyRows",
            "ignoreLeadingWhiteSpace",
            "ignoreTrailingWhiteSpace",
            "nullValue",
            "nanValue",
            "positiveInf",
            "negativeInf",
            "decimalSeparator",
            "dateFormat",
            "timestampFormat",
            "timestampNTZFormat",
            "timeZone",
            "encoding",
            "charset",
            "mode",
            "columnNameOfCorruptRecord"};
  }
  std::vector<std::string_view> write_options() const override {
    return {"header",
            "sep",
            "delimiter",
            "quote",
            "escape",
            "quoteAll",
            "lineSep",
            "nullValue",
            "dateFormat",
            "timestampFormat",
            "timestampNTZFormat",
            "timeZone",
            "encoding",
            "compression"};
  }

  Schema prepare(std::span<const DataFile> files, const Schema& given, Options& options,
                 const FormatContext& context) const override {
    check_flat(given);
    check_line_ends(options);
    note_encoding(options, context.conf);
    mode_of(options);
    const ValueParser checked(options, context);
    if (CsvDialect(options).multi_line == true) options[kFoundUnsplit] = "";
    Schema schema = note_corrupt_column(given, options);
    guess_csv_dialect(files, schema.size(), options, context);
    read_first_head(files, schema, options, context);

    const bool infers = TextOptions(options).flag("inferSchema") == true;
    if (given.empty() && !infers) {
      for (Field& field : schema) field.type = {DataType::Kind::string};
      return schema;
    }
    if (!is_spark_csv(files[0].path)) guess_csv_spelling(files, schema, options, context);
    if (!given.empty()) return given;
    options[kFoundInferred] = "";
    infer_csv_types(files, schema, options, context);
    return schema;
  }

  std::unique_ptr<ChunkSource> open(const SplitRequest& request,
                                    const FormatContext& context) const override {
    return open_csv_rows(request, context);
  }

  std::string prepare_write(const Schema& schema, const Options& options) const override {
    check_flat(schema);
    const CsvPrinter checked(options);
    TextOptions(options).flag("header");
    check_line_ends(options);
    return prepare_text_output(".csv", options);
  }

  void write(ChunkSource& rows, const Columns& columns, const Options& options, WritableFile& file,
             const FormatContext& context) const override {
    const CsvPrinter csv(options);
    ValuePrinter values(options, context);
    Buffer header;
    if (TextOptions(options).flag("header") == true) {
      for (std::size_t i = 0; i < columns.size(); ++i) csv.append(header, i, columns.names[i]);
    }
    const auto print = [&](std::span<const ColumnView> views, std::size_t row, Buffer& out) {
      for (std::size_t i = 0; i < views.size(); ++i) {
        if (views[i].is_null(row)) {
          csv.append_null(out, i, views.size() == 1);
          continue;
        }
        if (views[i].field->type.kind == DataType::Kind::binary)
          check_binary_is_text(views[i], row);
        const std::string_view text = values.text(views[i], row);
        if (views.size() == 1) csv.check_lone_value(text);
        csv.append(out, i, text);
      }
    };
    write_lines(rows, columns, options, file, as_text(header.view()), print);
  }

 private:
  // Gives an empty schema the columns of the first file that has any, without types.
  static void read_first_head(std::span<const DataFile> files, Schema& schema, Options& options,
                              const FormatContext& context) {
    for (const DataFile& file : files) {
      const TextFile text{file, options, context};
      const CsvHead head(text, CsvDialect(options));
      if (head.first_row.empty()) continue;
      if (head.title_rows > 0) {
        warn(context, fmt::format("{}: skipped a title above the header, which starts with {}; the "
                                  "option skipRows says how many lines to skip",
                                  quote_if_needed(file.path), quote(head.first_row[0])));
      }
      note_csv_header(head, file, options);
      if (!schema.empty()) return check_given_names(schema, head, text);
      for (std::string& name : csv_column_names(head, options)) schema.push_back({std::move(name)});
      return;
    }
    if (schema.empty())
      throw Error(ErrorCode::bad_data, quote_if_needed(files[0].path) +
                                           " has no rows to name the columns; give a schema");
  }
};

}  // namespace

const Format& csv_format() {
  static const CsvFormat format;
  return format;
}

}  // namespace faro::sql
