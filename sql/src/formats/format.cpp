#include "formats/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql {

const Format& format_named(std::string_view name) {
  static const std::map<std::string, const Format& (*)()> kFormats{
      {"avro", avro_format}, {"csv", csv_format},         {"json", json_format},
      {"orc", orc_format},   {"parquet", parquet_format}, {"text", text_format},
  };
  if (const auto found = kFormats.find(to_lower(name)); found != kFormats.end())
    return found->second();
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const auto& [known, format] : kFormats) names.push_back(known);
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} is no format; choose one of {}", quote(name), join(names)));
}

Options checked_options(const Options& given, std::string_view format,
                        std::vector<std::string_view> known) {
  Options options;
  for (const auto& [key, value] : given) {
    if (std::ranges::none_of(known, std::bind_front(equal_ignoring_case, key))) {
      std::ranges::sort(known);
      throw Error(
          ErrorCode::invalid_argument,
          fmt::format(
              "{} has no option {} here; it has {}", format, quote(key),
              known.empty() ? "none" : join(std::vector<std::string>(known.begin(), known.end()))));
    }
    options[to_lower(key)] = value;
  }
  return options;
}

}  // namespace faro::sql
