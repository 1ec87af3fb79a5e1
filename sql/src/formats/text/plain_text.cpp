#include "faro/base/error.h"
#include "formats/text/text_rows.h"
#include "formats/text/value_printer.h"

namespace faro::sql {
namespace {

class LineRows final : public TextRows {
 public:
  LineRows(const SplitRequest& request, const FormatContext& context)
      : TextRows(request, context),
        range_(owned_range(request)),
        window_(text(), text().line_start(range_.start)),
        whole_(TextOptions(request.options).flag("wholetext").value_or(false)),
        delimiter_(TextOptions(request.options).text("lineSep")) {}

 private:
  TextWindow& window() override { return window_; }

  std::optional<std::string_view> take_record() {
    if (window_.offset() >= range_.end) return {};
    if (!whole_) return delimiter_ ? window_.take_until(*delimiter_) : window_.take_line();
    while (window_.fill()) {
    }
    range_.end = 0;
    return window_.rest();
  }

  std::optional<std::string_view> read_row(std::size_t row) override {
    const auto record = take_record();
    if (!record) return {};
    window_.check_utf8(*record);
    fillers()[0]->set_text(row, *record);
    return record;
  }

  ByteRange range_;
  TextWindow window_;
  bool whole_;
  std::optional<std::string> delimiter_;
};

class PlainTextFormat final : public TextBasedFormat {
 public:
  std::vector<std::string_view> read_options() const override {
    return {"wholetext", "lineSep", "encoding"};
  }
  std::vector<std::string_view> write_options() const override {
    return {"compression", "lineSep", "encoding"};
  }

  Schema prepare(std::span<const DataFile> /*files*/, const Schema& given, Options& options,
                 const FormatContext& context) const override {
    note_encoding(options, context.conf);
    const TextOptions known(options);
    if (known.text("lineSep") == "") known.refuse("lineSep", "some text");
    if (known.flag("wholetext") == true || known.text("lineSep")) options[kFoundUnsplit] = "";
    if (given.empty()) return {{"value", {DataType::Kind::string}}};
    check(given);
    return given;
  }

  std::unique_ptr<ChunkSource> open(const SplitRequest& request,
                                    const FormatContext& context) const override {
    return std::make_unique<LineRows>(request, context);
  }

  std::string prepare_write(const Schema& schema, const Options& options) const override {
    check(schema);
    return prepare_text_output(".txt", options);
  }

  void write(ChunkSource& rows, const Columns& columns, const Options& options, WritableFile& file,
             const FormatContext& /*context*/) const override {
    write_lines(rows, columns, options, file, "",
                [](std::span<const ColumnView> views, std::size_t row, Buffer& out) {
                  if (!views[0].is_null(row)) out.append(as_bytes(views[0].text(row)));
                });
  }

 private:
  static void check(const Schema& schema) {
    if (schema.size() != 1 || schema[0].type.kind != DataType::Kind::string)
      throw Error(ErrorCode::invalid_argument, "the format text has one STRING column, and not " +
                                                   schema_text(schema) + "; use csv or json");
  }
};

}  // namespace

const Format& text_format() {
  static const PlainTextFormat format;
  return format;
}

}  // namespace faro::sql
