#include "plan/scans.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "plan/export.h"

namespace faro::sql {
namespace {

Names all_columns(const Json& leaf) {
  Names names = columns_from(leaf);
  for (std::string& name : names_at(leaf, "hidden")) names.push_back(std::move(name));
  return names;
}

bool uses_hidden(const Json& leaf, std::string_view column) {
  return std::ranges::any_of(names_at(leaf, "hidden"), [&](const std::string& name) {
    return original_name(name) == column;
  });
}

// An option is written as a comparison of its name with its value.
bool has_option(const Json& leaf, const std::string& name) {
  return any_part(leaf["function"], [&](const Json& part) {
    return has_class(part, "COLUMN_REF") && names_at(part, "column_names") == Names{name};
  });
}

std::uint64_t share_of(std::uint64_t total, std::size_t index, std::size_t count) {
  return total / count * index + total % count * index / count;
}

/// Shares out the rows of `read_parquet`. DuckDB skips the files and row groups that a condition on
/// `filename` and `file_row_number` rules out. `file_index` would not do, since it counts only the
/// files that other conditions have left.
class ParquetShares {
 public:
  ParquetShares(Connection& connection, Syntax& syntax, Json leaf) {
    Json& arguments = leaf.at("function").at("arguments");
    Json listing = leaf;
    listing["function"] = call("parquet_file_metadata", Trees(1, arguments.at(0).at("expression")));
    listing.erase("column_name_alias");
    listing.erase("hidden");
    Trees items = columns({"file_name", "num_rows", "file_size_bytes"});
    for (Json& item : items) item = syntax.expression("_0::VARCHAR", Trees(1, item));
    const bool shows_paths = uses_hidden(leaf, "filename");
    for (const auto& row : connection.texts(syntax.text(select(items, listing)))) {
      // An executor may start in another folder.
      const std::string path = std::filesystem::absolute(row[0]);
      const bool keeps_its_meaning =
          path == row[0] || (!shows_paths && path.find('=') >= path.size() - row[0].size());
      is_usable_ = is_usable_ && keeps_its_meaning && path.find_first_of("*?[") == kNowhere;
      needs_all_files_ = needs_all_files_ || path.find('=') != kNowhere;
      paths_.push_back(quote_text(path));
      starts_.push_back(starts_.back() + std::stoull(row[1]));
      bytes_ += std::stoull(row[2]);
    }
    is_usable_ = is_usable_ && !paths_.empty() &&
                 NameSet(paths_.begin(), paths_.end()).size() == paths_.size();
    needs_all_files_ = needs_all_files_ || has_option(leaf, "union_by_name");
    // The tasks get the list, since a glob may find other files by then.
    arguments[0]["expression"] = column(std::string(kListMark));
    const std::string text = syntax.text(select_from_leaf(leaf, all_columns(leaf)));
    const std::size_t mark = text.find(kListMark);
    before_list_ = text.substr(0, mark);
    after_list_ = text.substr(mark + kListMark.size());
  }

  /// Whether each path names its file, and no other.
  bool is_usable() const { return is_usable_; }
  std::uint64_t bytes() const { return bytes_; }
  std::size_t files() const { return paths_.size(); }
  const std::string& first_path() const { return paths_.at(0); }

  std::string operator()(std::size_t index, std::size_t count) const {
    if (count == 1) return before_list_ + "[" + join(paths_) + "]" + after_list_;
    const std::uint64_t end = share_of(starts_.back(), index + 1, count);
    Names parts;
    for (std::uint64_t row = share_of(starts_.back(), index, count); row < end;) {
      const std::size_t file = file_of(row);
      const std::size_t whole_until = row == starts_[file] ? file_of(end) : file;
      if (whole_until > file) {
        parts.push_back(scan(file, whole_until, ""));
        row = starts_[whole_until];
        continue;
      }
      const std::uint64_t until = std::min(end, starts_[file + 1]);
      std::string rows;
      if (row > starts_[file])
        rows += fmt::format(" AND file_row_number >= {}", row - starts_[file]);
      if (until < starts_[file + 1])
        rows += fmt::format(" AND file_row_number < {}", until - starts_[file]);
      parts.push_back(scan(file, file + 1, rows));
      row = until;
    }
    return parts.empty() ? scan(0, 1, " AND false") : join(parts, " UNION ALL ");
  }

 private:
  static constexpr std::size_t kNowhere = std::string::npos;
  static constexpr std::string_view kListMark = "faro_list_of_files";

  // The number of files, for the row after the last.
  std::size_t file_of(std::uint64_t row) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, row) - starts_.begin()) - 1;
  }

  std::string scan(std::size_t first, std::size_t end, const std::string& rows) const {
    const std::string own = join(std::span(paths_).subspan(first, end - first));
    std::string list = first > 0 ? paths_[0] + ", " + own : own;
    if (needs_all_files_) list = join(paths_);
    const std::string files = list == own ? "true" : fmt::format("filename IN ({})", own);
    return fmt::format("{}[{}]{} WHERE {}{}", before_list_, list, after_list_, files, rows);
  }

  Names paths_;                           // Quoted.
  std::vector<std::uint64_t> starts_{0};  // The rows before each file, and then all.
  std::uint64_t bytes_ = 0;
  bool is_usable_ = true;
  bool needs_all_files_ = false;  // Otherwise the columns depend only on the first.
  std::string before_list_;
  std::string after_list_;
};

std::optional<Source> parquet_source(Connection& connection, Syntax& syntax, const Json& leaf) {
  // These options make ordinary columns of the hidden ones, which the plan has renamed.
  if (has_option(leaf, "file_row_number") || has_option(leaf, "filename") ||
      uses_hidden(leaf, "file_index"))
    return {};
  try {
    const ParquetShares shares(connection, syntax, leaf);
    if (!shares.is_usable()) return {};
    std::string name = shares.first_path();
    if (shares.files() > 1) name += fmt::format(" and {} more", shares.files() - 1);
    return Source{.name = std::move(name), .bytes = shares.bytes(), .share_sql = shares};
  } catch (const Error&) {
    return {};  // The files may need an option of the scan, such as a key.
  }
}

// For `range` and `generate_series` of integers.
std::optional<Source> range_source(Connection& connection, Syntax& syntax, const Json& leaf) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 60;  // Nothing below overflows then.
  Trees items;
  for (const Json& argument : list_at(leaf["function"], "arguments")) {
    const Json& value = argument.at("expression");
    if (!value.contains("type_expr") || text_at(value["type_expr"], "type_name") != "BIGINT")
      return {};
    items.push_back(syntax.expression("_0::VARCHAR", Trees(1, value)));
  }
  if (items.empty()) return {};
  std::vector<std::int64_t> numbers;
  const auto rows = connection.texts(syntax.text(select(items, {{"type", "EMPTY"}})));
  for (const std::string& text : rows.at(0)) {
    if (text.empty()) return {};
    numbers.push_back(std::stoll(text));
    if (numbers.back() > kLargest || numbers.back() < -kLargest) return {};
  }
  if (numbers.size() == 1) numbers.insert(numbers.begin(), 0);
  const std::int64_t start = numbers[0];
  const std::int64_t step = numbers.size() == 3 ? numbers[2] : 1;
  const std::int64_t reach = (step > 0 ? numbers[1] - start : start - numbers[1]) +
                             (is_call(leaf["function"], {"range"}) ? 0 : 1);
  if (step == 0 || reach <= 0) return {};
  const auto count = static_cast<std::uint64_t>((reach - 1) / std::abs(step) + 1);
  const auto share = [=](std::size_t index, std::size_t shares) {
    const auto at = [&](std::size_t i) {
      return start + step * static_cast<std::int64_t>(share_of(count, i, shares));
    };
    return fmt::format("FROM range({}, {}, {})", at(index), at(index + 1), step);
  };
  return Source{.name = fmt::format("a range of {} numbers", count),
                .bytes = std::min(count, Source::kUnknownBytes / 8) * 8,
                .share_sql = share};
}

}  // namespace

bool is_portable_scan(const Json& leaf) {
  static const NameSet kPortable{
      "range",         "generate_series", "unnest",         "repeat",       "repeat_row",
      "json_each",     "json_tree",       "read_parquet",   "parquet_scan", "read_csv",
      "read_csv_auto", "read_json",       "read_json_auto", "read_ndjson",  "read_ndjson_auto",
      "read_text",     "read_blob"};
  return leaf.contains("function") && is_call(leaf["function"], kPortable) &&
         !any_part(leaf, [](const Json& part) { return has_class(part, "SUBQUERY"); });
}

Json select_from_leaf(Json leaf, const Names& names, Json where) {
  const Names hidden = names_at(leaf, "hidden");
  leaf.erase("hidden");
  Trees items;
  for (const std::string& name : names) {
    items.push_back(column(name));
    if (std::ranges::find(hidden, name) != hidden.end())
      items.back()["column_names"] = Names{leaf.at("alias"), original_name(name)};
  }
  return select(std::move(items), std::move(leaf), std::move(where));
}

std::optional<Source> scan_source(Connection& connection, Syntax& syntax, const Json& leaf) {
  if (!is_portable_scan(leaf)) return {};
  const Json& function = leaf["function"];
  std::optional<Source> source;
  if (text_at(leaf, "with_ordinality") != "WITH_ORDINALITY" && !leaf.contains("sample")) {
    if (is_call(function, {"read_parquet", "parquet_scan"}))
      source = parquet_source(connection, syntax, leaf);
    if (is_call(function, {"range", "generate_series"}))
      source = range_source(connection, syntax, leaf);
  }
  if (source) return source;
  const std::string text = syntax.text(select_from_leaf(leaf, all_columns(leaf)));
  return Source{.name = std::string(text_at(function, "function_name")),
                .share_sql = [text](std::size_t, std::size_t) { return std::string(text); },
                .most_shares = 1};
}

}  // namespace faro::sql
