#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "faro/base/text.h"
#include "frame/binder.h"
#include "frame/collect.h"
#include "frame/internals.h"

namespace faro::sql {
namespace {

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

std::size_t characters_in(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

// On one line, and cut to so many characters unless that is 0.
std::string shown(std::string_view text, std::size_t most) {
  constexpr std::string_view kControls = "\n\r\t\f\b\v\a";
  std::string out;
  for (const char c : text) {
    if (const std::size_t known = kControls.find(c); known != std::string_view::npos) {
      (out += '\\') += "nrtfbva"[known];
    } else {
      out += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\x{:02x}", c) : std::string(1, c);
    }
  }
  if (most == 0 || characters_in(out) <= most) return out;
  const std::string_view dots = most < 4 ? "" : "...";
  std::size_t kept = 0;
  const auto end = std::ranges::find_if(
      out, [&](char c) { return starts_character(c) && kept++ == most - dots.size(); });
  return std::string(out.begin(), end).append(dots);
}

std::string tree_name(const DataType& type) {
  switch (type.kind) {
    case DataType::Kind::int8: return "byte";
    case DataType::Kind::int16: return "short";
    case DataType::Kind::int32: return "integer";
    case DataType::Kind::int64: return "long";
    case DataType::Kind::array: return "array";
    case DataType::Kind::map: return "map";
    case DataType::Kind::record: return "struct";
    default: return to_lower(type.text());
  }
}

void add_tree(std::string& out, const Schema& fields, const std::string& indent) {
  for (const Field& field : fields) {
    out += fmt::format("{}-- {}: {}\n", indent, shown(field.name, 0), tree_name(field.type));
    add_tree(out, field.type.children, indent + "    |");
  }
}

}  // namespace

Row DataFrame::first() const {
  std::vector<Row> rows = take(1);
  if (rows.empty()) refuse_use("an empty DataFrame has no first row");
  return std::move(rows[0]);
}

std::string DataFrame::show_string(int rows, int truncate) const {
  if (slot_->frame.columns.empty()) return "";
  const auto wanted = static_cast<std::size_t>(std::max(rows, 0));
  const std::vector<Row> found =
      collect_rows(*slot_->frame.session,
                   detail::query_of(limit(static_cast<std::int64_t>(wanted) + 1)), schema(), true);
  std::vector<std::vector<std::string>> lines(1);
  for (const std::string& name : columns()) lines[0].push_back(shown(name, 0));
  for (const Row& row : std::span(found).first(std::min(wanted, found.size()))) {
    std::vector<std::string>& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i)
      line.push_back(shown(row[i].text(), static_cast<std::size_t>(std::max(truncate, 0))));
  }

  std::string rule = "+";
  for (std::size_t i = 0; i < lines[0].size(); ++i) {
    std::size_t width = 3;
    for (const auto& line : lines) width = std::max(width, characters_in(line[i]));
    for (auto& line : lines)
      line[i].insert(truncate > 0 ? 0 : line[i].size(), width - characters_in(line[i]), ' ');
    rule.append(width, '-') += '+';
  }
  std::string out = fmt::format("{0}\n|{1}|\n{0}\n", rule, faro::join(lines[0], "|"));
  for (const auto& line : std::span(lines).subspan(1))
    out += fmt::format("|{}|\n", faro::join(line, "|"));
  out += rule + "\n";
  if (found.size() > wanted)
    out += fmt::format("only showing top {} row{}\n", wanted, wanted == 1 ? "" : "s");
  return out;
}

std::string DataFrame::schema_string() const {
  std::string out = "root\n";
  add_tree(out, schema(), " |");
  return out;
}

void DataFrame::show(int rows, int truncate) const { std::cout << show_string(rows, truncate); }
void DataFrame::print_schema() const { std::cout << schema_string(); }

void DataFrame::explain() const {
  const std::string text = explain_string();
  std::cout << text << (text.ends_with('\n') ? "" : "\n");
}

}  // namespace faro::sql
