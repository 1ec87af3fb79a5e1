#include "shell/row_printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <cwchar>
#include <set>

#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "formats/text/json_cursor.h"

namespace faro::sql {
namespace {

using detail::Print;

class JsonPrinter final : public RowPrinter {
 public:
  JsonPrinter(const Schema& schema, Speller& speller, const Print& print)
      : RowPrinter(speller, print) {
    // A reader would keep only one of two equal keys.
    std::set<std::string> taken;
    for (const Field& field : schema) taken.insert(field.name);
    std::set<std::string> seen;
    for (const auto& [name, type] : schema) {
      std::string key = name;
      if (!seen.insert(name).second) {
        for (int copy = 1; !taken.insert(key).second; ++copy)
          key = fmt::format("{}_{}", name, copy);
      }
      Buffer& spelled = keys_.emplace_back();
      spelled.append_le(keys_.size() == 1 ? '{' : ',');
      append_json_string(spelled, key);
      spelled.append_le(':');
    }
  }

  void add(std::span<const ColumnView> columns, std::size_t rows) override {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        text().append(keys_[i].view());
        speller().append(text(), columns[i], row);
      }
      text().append(as_bytes("}\n"));
    }
    finish();
  }

 private:
  std::vector<Buffer> keys_;
};

class CsvPrinter final : public RowPrinter {
 public:
  CsvPrinter(const Schema& schema, Speller& speller, const Print& print)
      : RowPrinter(speller, print) {
    for (const Field& field : schema) {
      append_field(field.name);
      text().append_le(&field == &schema.back() ? '\n' : ',');
    }
  }

  void add(std::span<const ColumnView> columns, std::size_t rows) override {
    for (std::size_t row = 0; row < rows; ++row) {
      for (const ColumnView& column : columns) {
        if (!column.is_null(row)) {
          field_.clear();
          speller().append(field_, column, row);
          append_field(as_text(field_.view()));
        }
        text().append_le(&column == &columns.back() ? '\n' : ',');
      }
    }
    finish();
  }

 private:
  // The quotes around an empty string tell it from a null.
  void append_field(std::string_view field) {
    const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n'; };
    if (!field.empty() && std::ranges::none_of(field, is_special))
      return text().append(as_bytes(field));
    text().append_le('"');
    for (const char c : field) {
      if (c == '"') text().append_le(c);
      text().append_le(c);
    }
    text().append_le('"');
  }

  Buffer field_;
};

// Takes a character that is not ASCII off the front, and returns the columns that it fills on a
// terminal. It takes nothing for a control character or for bytes that are not UTF-8.
std::optional<std::size_t> take_wide_character(std::string_view& text) {
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto lead = static_cast<std::uint8_t>(text[0]);
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size < 2 || !is_utf8(text.substr(0, size))) return std::nullopt;
  wchar_t code = lead & (0x7f >> size);
  for (const char next : text.substr(1, size - 1)) code = code << 6 | (next & 0x3f);
  if (code < 0xa0) return std::nullopt;
  text.remove_prefix(size);
  const locale_t before = uselocale(kUtf8);
  const int width = wcwidth(code);
  uselocale(before);
  return width < 0 ? 1 : width;
}

/// The first rows settle the widths, so it need not hold a long result.
class TablePrinter final : public RowPrinter {
 public:
  TablePrinter(const Schema& schema, Speller& speller, const Print& print)
      : RowPrinter(speller, print), columns_(schema.size()) {
    for (const Field& field : schema) add_cell(field.name);
  }

  void add(std::span<const ColumnView> columns, std::size_t rows) override {
    for (std::size_t row = 0; row < rows; ++row) {
      for (const ColumnView& column : columns) {
        value_.clear();
        speller().append(value_, column, row);
        add_cell(column.is_null(row) ? "NULL" : as_text(value_.view()));
      }
    }
    if (cells_.size() >= kChunkRows * columns_) finish();
  }

  void finish() override {
    const bool has_header = widths_.empty();
    if (has_header) settle_widths();
    std::size_t start = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      text().append(held_.view().subspan(start, cells_[i].end - start));
      end_cell(i % columns_, cells_[i].width);
      start = cells_[i].end;
      if (has_header && i + 1 == columns_) add_rule();
    }
    cells_.clear();
    held_.clear();
    RowPrinter::finish();
  }

 private:
  struct Cell {
    std::size_t end;  // In `held_`.
    std::size_t width;
  };

  // A control character could pass for a new row, or steer the terminal.
  void add_cell(std::string_view rest) {
    std::size_t width = 0;
    while (!rest.empty()) {
      const char* const start = rest.data();
      if (rest[0] >= ' ' && rest[0] <= '~') {
        held_.append_le(rest[0]);
        rest.remove_prefix(1);
        ++width;
      } else if (const std::optional<std::size_t> filled = take_wide_character(rest)) {
        held_.append(as_bytes({start, rest.data()}));
        width += *filled;
      } else {
        const std::string escape =
            rest[0] == '\n' ? "\\n" : "\\x" + to_hex(as_bytes(rest.substr(0, 1)));
        held_.append(as_bytes(escape));
        rest.remove_prefix(1);
        width += escape.size();
      }
    }
    cells_.push_back({held_.size(), width});
  }

  void settle_widths() {
    // One long cell pushes its own row along, and not all the others.
    constexpr std::size_t kWidest = 48;
    widths_.assign(columns_, 1);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i].width <= kWidest)
        widths_[i % columns_] = std::max(widths_[i % columns_], cells_[i].width);
    }
  }

  void add_rule() {
    for (std::size_t column = 0; column < columns_; ++column) {
      repeat('-', widths_[column]);
      end_cell(column, widths_[column]);
    }
  }

  void end_cell(std::size_t column, std::size_t width) {
    if (column + 1 == columns_) return text().append_le('\n');
    repeat(' ', widths_[column] - std::min(width, widths_[column]) + 2);
  }

  void repeat(char c, std::size_t times) {
    std::memset(text().room(times), c, times);
    text().commit(times);
  }

  std::size_t columns_;
  Buffer value_;
  Buffer held_;
  std::vector<Cell> cells_;
  std::vector<std::size_t> widths_;
};

}  // namespace

void RowPrinter::finish() {
  if (!text_.empty()) (*print_)(as_text(text_.view()));
  text_.clear();
}

std::unique_ptr<RowPrinter> RowPrinter::create(detail::ResultFormat format, const Schema& schema,
                                               Speller& speller, const Print& print) {
  using enum detail::ResultFormat;
  if (format == json) return std::make_unique<JsonPrinter>(schema, speller, print);
  if (format == csv) return std::make_unique<CsvPrinter>(schema, speller, print);
  return std::make_unique<TablePrinter>(schema, speller, print);
}

}  // namespace faro::sql
