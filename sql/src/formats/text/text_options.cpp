#include "formats/text/text_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/detail/numbers.h"
#include "faro/base/error.h"
#include "faro/base/log.h"
#include "faro/base/text.h"
#include "faro/io/compressed_files.h"

namespace faro::sql {
namespace {

bool can_split_text(const DataFile& file, const Options& options) {
  return !options.contains(kFoundUnsplit) && file_format_of(file.path) == FileFormat::plain;
}

}  // namespace

std::optional<std::string> TextOptions::text(std::string_view name) const {
  const auto found = options_->find(to_lower(name));
  if (found == options_->end()) return {};
  return found->second;
}

std::optional<bool> TextOptions::flag(std::string_view name) const {
  if (!text(name)) return {};
  return choice(name, {"false", "true"}) == 1;
}

std::size_t TextOptions::choice(std::string_view name,
                                std::initializer_list<std::string_view> choices) const {
  const auto value = text(name);
  if (!value) return 0;
  std::vector<std::string> quoted;
  for (const std::string_view choice : choices) {
    if (equal_ignoring_case(trim(*value), choice)) return quoted.size();
    quoted.push_back(quote(choice));
  }
  refuse(name, "one of " + join(quoted));
}

char TextOptions::character(std::string_view name, char fallback) const {
  const auto value = text(name);
  if (!value) return fallback;
  if (value->empty()) return 0;
  const char c = value->front();
  if (value->size() > 1 || (c & 0x80) != 0 || c == '\n' || c == '\r')
    refuse(name, "one ASCII character that ends no line, or none");
  return c;
}

std::optional<double> TextOptions::number(std::string_view name, double least, double most) const {
  const auto value = text(name);
  if (!value) return {};
  const double number = decimal_or_nan(trim(*value));
  if (number >= least && number <= most) return number;
  refuse(name, fmt::format("a number from {} to {}", least, most));
}

void TextOptions::refuse(std::string_view name, std::string_view needed) const {
  throw Error(ErrorCode::invalid_argument, fmt::format("the option {} is {}, but needs to be {}",
                                                       name, quote(*text(name)), needed));
}

ReadMode mode_of(const Options& options) {
  return static_cast<ReadMode>(
      TextOptions(options).choice("mode", {"FAILFAST", "PERMISSIVE", "DROPMALFORMED"}));
}

std::string corrupt_column_name(const Options& options) {
  return TextOptions(options).text("columnNameOfCorruptRecord").value_or("_corrupt_record");
}

Schema note_corrupt_column(const Schema& schema, Options& options) {
  Schema others = schema;
  const auto column = std::ranges::find(others, corrupt_column_name(options), &Field::name);
  if (column == others.end()) return others;
  if (column->type.kind != DataType::Kind::string)
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the column {} takes malformed records, so it needs to be a STRING",
                            quote(column->name)));
  options[kFoundCorruptColumn] = column->name;
  others.erase(column);
  return others;
}

Encoding encoding_of(const Options& options, const Conf& conf) {
  const TextOptions given(options);
  const auto name = given.text(options.contains("encoding") ? "encoding" : "charset");
  if (!name) return Encoding(conf);
  return Encoding(Conf().set(kInputEncoding.key, *name, "the option encoding"));
}

void note_encoding(Options& options, const Conf& conf) {
  if (encoding_of(options, conf).converts()) options[kFoundUnsplit] = "";
}

void check_line_ends(const Options& options) {
  const std::string end = TextOptions(options).text("lineSep").value_or("\n");
  if (end != "\n" && end != "\r\n" && end != "\r")
    TextOptions(options).refuse("lineSep", "LF, CRLF or CR, all of which always end a line");
}

void warn(const FormatContext& context, std::string_view message) {
  stderr_logger(context.conf, "faro")(LogLevel::warn, message);
}

bool TextBasedFormat::splittable(const DataFile& file, const Options& options) const {
  return can_split_text(file, options);
}

ByteRange owned_range(const SplitRequest& request) {
  if (!can_split_text(request.file, request.options)) return {0, UINT64_MAX};
  const auto moved = [](std::uint64_t at) { return at == 0 ? 0 : std::max<std::uint64_t>(at, 4); };
  return {moved(request.range.start), moved(request.range.end)};
}

bool read_sample(std::span<const DataFile> files, const Options& options,
                 const SampleReader& read) {
  constexpr std::size_t kSampledFiles = 128;
  constexpr std::uint64_t kLeastOfFile = 32 * kKiB;
  const auto ratio = TextOptions(options).number("samplingRatio", 0, 1);
  const std::size_t count = ratio ? files.size() : std::min(files.size(), kSampledFiles);
  bool whole = count == files.size();
  std::uint64_t left = 4 * kMiB;
  for (std::size_t i = 0; i < count; ++i) {
    const DataFile& file = files[i * files.size() / count];
    std::uint64_t limit = left / (count - i);
    if (ratio) limit = static_cast<std::uint64_t>(*ratio * static_cast<double>(file.version.size));
    limit = ratio == 1.0 ? UINT64_MAX : std::max(limit, kLeastOfFile);
    const auto size = read(file, limit);
    whole = whole && size;
    left -= std::min(left, size.value_or(limit));
  }
  return whole;
}

}  // namespace faro::sql
