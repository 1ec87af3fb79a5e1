#include "shell/row_printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace faro::sql {
namespace {

using detail::Print;

class JsonPrinter final : public RowPrinter {
 public:
  JsonPrinter(const std::vector<std::string>& names, const Print& print) : print_(&print) {
    // A reader would keep only one of two equal keys.
    std::set<std::string> taken(names.begin(), names.end());
    std::set<std::string> seen;
    for (const std::string& name : names) {
      std::string key = name;
      if (!seen.insert(name).second) {
        for (int copy = 1; !taken.insert(key).second; ++copy)
          key = fmt::format("{}_{}", name, copy);
      }
      keys_.emplace_back(keys_.empty() ? "{" : ",");
      append_json_string(keys_.back(), key);
      keys_.back() += ':';
    }
  }

  void add(std::span<const SpelledVector> columns, std::size_t rows) override {
    std::string text;
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i)
        columns[i].append_json(text += keys_[i], row);
      text += "}\n";
    }
    (*print_)(text);
  }
  void finish() override {}

 private:
  const Print* print_;
  std::vector<std::string> keys_;
};

class CsvPrinter final : public RowPrinter {
 public:
  CsvPrinter(const std::vector<std::string>& names, const Print& print) : print_(&print) {
    for (const std::string& name : names) {
      append_field(name);
      text_ += ',';
    }
    text_.back() = '\n';
  }

  void add(std::span<const SpelledVector> columns, std::size_t rows) override {
    std::string field;
    for (std::size_t row = 0; row < rows; ++row) {
      for (const SpelledVector& column : columns) {
        if (!column.is_null(row)) {
          field.clear();
          column.append_text(field, row);
          append_field(field);
        }
        text_ += ',';
      }
      text_.back() = '\n';
    }
    finish();
  }
  void finish() override {
    (*print_)(text_);
    text_.clear();
  }

 private:
  // The quotes around an empty string tell it from a null.
  void append_field(std::string_view field) {
    if (!field.empty() && field.find_first_of(",\"\r\n") == std::string_view::npos) {
      text_ += field;
      return;
    }
    text_ += '"';
    for (const char c : field) text_.append(c == '"' ? 2 : 1, c);
    text_ += '"';
  }

  const Print* print_;
  std::string text_;
};

/// The first rows settle the widths, so it need not hold a long result.
class TablePrinter final : public RowPrinter {
 public:
  TablePrinter(const std::vector<std::string>& names, const Print& print)
      : print_(&print), columns_(names.size()) {
    for (const std::string& name : names) add_cell(name);
  }

  void add(std::span<const SpelledVector> columns, std::size_t rows) override {
    std::string text;
    for (std::size_t row = 0; row < rows; ++row) {
      for (const SpelledVector& column : columns) {
        text = column.is_null(row) ? "NULL" : "";
        if (text.empty()) column.append_text(text, row);
        add_cell(text);
      }
    }
    if (cells_.size() >= kChunkRows * columns_) finish();
  }

  void finish() override {
    if (widths_.empty()) settle_widths();
    std::string text;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const std::size_t column = i % columns_;
      text += column + 1 == columns_ ? cells_[i] + "\n"
                                     : fmt::format("{:{}}  ", cells_[i], widths_[column]);
    }
    cells_.clear();
    (*print_)(text);
  }

 private:
  // A control character could pass for a new row, or steer the terminal.
  void add_cell(std::string_view text) {
    std::string& cell = cells_.emplace_back();
    for (const char c : text) {
      const auto byte = static_cast<unsigned char>(c);
      if (byte >= ' ' && byte != 0x7f) {
        cell += c;
      } else {
        cell += c == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte);
      }
    }
  }

  void settle_widths() {
    // One long cell pushes its own row along, and not all the others.
    constexpr std::size_t kWidest = 48;
    widths_.assign(columns_, 1);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const auto characters = static_cast<std::size_t>(
          std::ranges::count_if(cells_[i], [](char c) { return (c & 0xc0) != 0x80; }));
      if (characters <= kWidest)
        widths_[i % columns_] = std::max(widths_[i % columns_], characters);
    }
    for (std::size_t i = 0; i < columns_; ++i) {
      cells_.insert(cells_.begin() + static_cast<std::ptrdiff_t>(columns_ + i),
                    std::string(widths_[i], '-'));
    }
  }

  const Print* print_;
  std::size_t columns_;
  std::vector<std::string> cells_;
  std::vector<std::size_t> widths_;
};

}  // namespace

std::unique_ptr<RowPrinter> RowPrinter::create(detail::ResultFormat format,
                                               const std::vector<std::string>& names,
                                               const Print& print) {
  if (format == detail::ResultFormat::json) return std::make_unique<JsonPrinter>(names, print);
  if (format == detail::ResultFormat::csv) return std::make_unique<CsvPrinter>(names, print);
  return std::make_unique<TablePrinter>(names, print);
}

}  // namespace faro::sql
