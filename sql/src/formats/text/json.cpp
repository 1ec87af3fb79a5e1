#include <cmath>

#include "formats/text/json_records.h"
#include "formats/text/json_rows.h"
#include "formats/text/text_options.h"
#include "formats/text/value_printer.h"

namespace faro::sql {
namespace {

class JsonPrinter {
 public:
  JsonPrinter(const Options& options, const FormatContext& context)
      : values_(options, context),
        skips_nulls_(TextOptions(options).flag("ignoreNullFields").value_or(true)) {}

  void append_object(std::span<const ColumnView> fields, std::size_t row, Buffer& out) {
    out.append_le('{');
    bool first = true;
    for (const ColumnView& field : fields) {
      if (skips_nulls_ && field.is_null(row)) continue;
      if (!std::exchange(first, false)) out.append_le(',');
      append_json_string(out, field.field->name);
      out.append_le(':');
      append_value(field, row, out);
    }
    out.append_le('}');
  }

 private:
  void append_quoted(const ColumnView& column, std::size_t row, Buffer& out) {
    if (!column.children.empty()) {
      Buffer key;
      append_value(column, row, key);
      return append_json_string(out, as_text(key.view()));
    }
    if (column.field->type.kind != DataType::Kind::binary)
      return append_json_string(out, values_.text(column, row));
    out.append_le('"');
    append_base64(out, column.text(row));
    out.append_le('"');
  }

  void append_entries(const ColumnView& column, std::size_t row, Buffer& out) {
    const bool is_map = column.field->type.kind == DataType::Kind::map;
    const auto [first, count] = column.at<duckdb_list_entry>(row);
    out.append_le(is_map ? '{' : '[');
    for (std::size_t entry = first; entry < first + count; ++entry) {
      if (entry > first) out.append_le(',');
      if (is_map) {
        append_quoted(column.children[0], entry, out);
        out.append_le(':');
      }
      append_value(column.children.back(), entry, out);
    }
    out.append_le(is_map ? '}' : ']');
  }

  void append_value(const ColumnView& column, std::size_t row, Buffer& out) {
    using enum DataType::Kind;
    const DataType::Kind kind = column.field->type.kind;
    if (column.is_null(row)) return out.append(as_bytes("null"));
    if (kind == record) return append_object(column.children, row, out);
    if (kind == array || kind == map) return append_entries(column, row, out);
    if (kind > decimal || (kind == float32 && !std::isfinite(column.at<float>(row))) ||
        (kind == float64 && !std::isfinite(column.at<double>(row))))
      return append_quoted(column, row, out);
    out.append(as_bytes(values_.text(column, row)));
  }

  ValuePrinter values_;
  bool skips_nulls_;
};

class JsonFormat final : public TextBasedFormat {
 public:
  std::vector<std::string_view> read_options() const override {
    return {"multiLine",
            "lineSep",
            "samplingRatio",
            "primitivesAsString",
            "inferSchema",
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
    return {"ignoreNullFields",   "lineSep",  "dateFormat", "timestampFormat",
            "timestampNTZFormat", "timeZone", "encoding",   "compression"};
  }

  Schema prepare(std::span<const DataFile> files, const Schema& given, Options& options,
                 const FormatContext& context) const override {
    check_line_ends(options);
    note_encoding(options, context.conf);
    mode_of(options);
    const ValueParser checked(options, context);
    if (!options.contains("multiline")) {
      read_sample(files, options, [&](const DataFile& file, std::uint64_t /*limit*/) {
        if (!options.contains("multiline") && JsonRecords::spans_lines({file, options, context}))
          options["multiline"] = "true";
        return std::nullopt;
      });
    }
    if (TextOptions(options).flag("multiLine") == true) options[kFoundUnsplit] = "";
    if (given.empty()) return infer_json_schema(files, options, context);
    note_corrupt_column(given, options);
    return given;
  }

  std::unique_ptr<ChunkSource> open(const SplitRequest& request,
                                    const FormatContext& context) const override {
    return open_json_rows(request, context);
  }

  std::string prepare_write(const Schema& /*schema*/, const Options& options) const override {
    TextOptions(options).flag("ignoreNullFields");
    check_line_ends(options);
    return prepare_text_output(".json", options);
  }

  void write(ChunkSource& rows, const Columns& columns, const Options& options, WritableFile& file,
             const FormatContext& context) const override {
    JsonPrinter printer(options, context);
    write_lines(rows, columns, options, file, "",
                std::bind_front(&JsonPrinter::append_object, &printer));
  }
};

}  // namespace

const Format& json_format() {
  static const JsonFormat format;
  return format;
}

}  // namespace faro::sql
