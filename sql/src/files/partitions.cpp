#include "files/partitions.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

#include "faro/base/detail/hex.h"
#include "faro/base/detail/numbers.h"

namespace faro::sql {
namespace {

constexpr std::string_view kNullValue = "__HIVE_DEFAULT_PARTITION__";

std::string escaped(std::string_view text) {
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\\x7f{[]^";
  std::string name;
  for (const char c : text) {
    const auto byte = static_cast<std::uint8_t>(c);
    name += byte < ' ' || kSpecial.find(c) != std::string_view::npos ? fmt::format("%{:02X}", byte)
                                                                     : std::string{c};
  }
  return name;
}

std::string unescaped(std::string_view name) {
  std::string text;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto byte =
        name[i] == '%' && i + 2 < name.size() ? from_hex(name.substr(i + 1, 2)) : std::nullopt;
    text += byte ? byte->front() : name[i];
    if (byte) i += 2;
  }
  return text;
}

template <class Integer>
bool is_integer(const std::string& text) {
  return std::to_string(leading_number<Integer>(text)) == text;
}

bool is_double(const std::string& text) {
  const double value = decimal_or_nan(text);
  const std::string shortest = fmt::format("{}", value);
  return !std::isnan(value) && (text == shortest || text == shortest + ".0");
}

bool is_date(const std::string& text) {
  if (text.size() != 10) return false;
  const auto year = leading_number<int>(text);
  const auto month = leading_number<unsigned>(text.substr(5));
  const auto day = leading_number<unsigned>(text.substr(8));
  return year > 0 &&
         (std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day)).ok() &&
         text == fmt::format("{:04}-{:02}-{:02}", year, month, day);
}

}  // namespace

std::string partition_folder(std::string_view column, const PartitionValue& value) {
  return fmt::format("{}={}", escaped(column),
                     value && !value->empty() ? escaped(*value) : kNullValue);
}

std::vector<std::pair<std::string, PartitionValue>> partitions_in(std::string_view path) {
  std::vector<std::pair<std::string, PartitionValue>> found;
  for (std::size_t slash = 0; (slash = path.find('/')) != std::string_view::npos;
       path.remove_prefix(slash + 1)) {
    const std::size_t equals = path.find('=');
    if (equals == 0 || equals > slash) continue;
    const std::string_view value = path.substr(equals + 1, slash - equals - 1);
    found.emplace_back(unescaped(path.substr(0, equals)),
                       value == kNullValue ? std::nullopt : PartitionValue(unescaped(value)));
  }
  return found;
}

DataType partition_type(const std::vector<PartitionValue>& values) {
  using enum DataType::Kind;
  if (std::ranges::none_of(values, &PartitionValue::has_value)) return {string};
  for (const auto& [kind, fits] : {std::pair{int32, &is_integer<std::int32_t>},
                                   {int64, &is_integer<std::int64_t>},
                                   {float64, &is_double},
                                   {date, &is_date}}) {
    if (std::ranges::all_of(
            values, [test = fits](const PartitionValue& value) { return !value || test(*value); }))
      return {kind};
  }
  return {string};
}

}  // namespace faro::sql
