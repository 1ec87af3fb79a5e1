// What Spark's functions parse: literals, casts from strings, and patterns of all kinds.

#ifdef FARO_HAS_SQL

#include "duck/database.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/native.h"
#include "functions/table.h"
#include "functions/text/civil_time.h"
#include "functions/text/datetime_pattern.h"
#include "functions/text/digits.h"
#include "functions/text/interval_text.h"
#include "functions/text/java_regex.h"
#include "support/temp_dir.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace functions_target {

using namespace sql::dialect;

void read_literals(const std::string& text, const std::string& /*pattern*/) {
  refuses([&] { number_literal(text); }, {ErrorCode::invalid_argument});
  refuses([&] { typed_literal("timestamp", text); }, {ErrorCode::invalid_argument});
  parse_zone_offset(text);
  std::string out;
  if (const auto days = parse_date(text))
    require(parse_date(append_date(out, *days)) == days, "a date's text gives the date");
  if (const auto real = parse_real<double>(text); real && *real == *real)
    require(parse_real<double>(java_text(*real)) == real, "a double's text gives the double");
  const auto [value, type] = parse_interval_literal(split_list(text));
  out.clear();
  require(parse_interval(append_interval(out, value, type), type) == value,
          "an interval's text gives the interval");
}

void read_time(const std::string& text, const std::string& pattern) {
  const DatetimePattern compiled(pattern);
  std::string out;
  compiled.append(out, -1, -3723, "UTC");
  if (const auto time = compiled.parse(text)) compiled.append(out, time->local_micros, 0, "UTC");
}

void match(const std::string& text, const std::string& pattern) {
  Regex regex(pattern);
  std::string out;
  for (regex.start(text); out.size() < kMiB && regex.find();) {
    require(is_utf8(regex.group(0).value()), "a match has whole characters");
    regex.append_replacement(out, text);
  }
}

// These parsers are reached only through DuckDB.
void call_natives(const std::string& text, const std::string& pattern) {
  static const test::TempDir kFolder;
  static sql::Database database(
      {.memory = 256 * kMiB, .spill_folder = kFolder.path(), .time_zone = "UTC"});
  [[maybe_unused]] static const bool kAdded = (add_natives(database), true);
  const Term first = string_literal(text);
  const Term second = string_literal(pattern);
  const std::pair<const char*, std::vector<Term>> calls[]{
      {"parse_url", {first, second}},
      {"url_decode", {first}},
      {"unbase64", {first}},
      {"like", {first, second}},
      {"to_number", {first, second}},
      {"to_char", {number_literal("-12.5"), second}},
      {"format_number", {number_literal("1234.5D"), second}},
      {"printf", {second, first, number_literal("-7"), number_literal("0.25D")}}};
  for (const auto& call : calls) {
    refuses(
        [&] {
          sql::Connection(database).run("SELECT " + call_function(call.first, call.second).sql);
        },
        {ErrorCode::invalid_argument});
  }
}

constexpr std::array kParsers{read_literals, read_time, match, call_natives};

void run(ByteView input) {
  const auto parse = kParsers[take_byte(input) % kParsers.size()];
  const Inputs parts = split_parts(input, 2);
  const std::string text(as_text(parts[0]));
  const std::string pattern(as_text(parts[1]));
  if (is_utf8(text) && is_utf8(pattern))
    refuses([&] { parse(text, pattern); }, {ErrorCode::invalid_argument});
}

Inputs seeds() {
  Inputs inputs;
  const auto add = [&](std::size_t parser, std::string_view text, std::string_view pattern) {
    inputs.push_back(make_input({parser}, {to_bytes(as_bytes(text)), to_bytes(as_bytes(pattern))}));
  };
  for (const char* text : {"-1.50e3BD", "0x1.8p1d", "2024-02-29T01:02:03.5 GMT+1",
                           "3 days -2 hours", "-1 02:03:04.5,DAY,TO,SECOND", "1,YEAR,2,MONTHS"})
    add(0, text, "");
  add(1, "29 Feb 2024 at 03:04:05.6 PM +01:00", "d MMM yyyy['at' hh:mm[:ss.SSS] a] XXX");
  add(1, "2024060", "yyyyDDD");
  add(2, "é$1 ab\n${n}", R"((?im)^(?<n>[\w&&[^b]]{1,2})\b|\p{L}\u00e9\Q.\E$)");
  add(3, "http://u@[::1]:80/a%20b?x=1#f", "QUERY");
  add(3, "-$1,234.5", "S$9,999.00");
  add(3, "YQ==", "%-5.2s %2$05d %3$+.1e");
  add(3, "", "#,##0.0#");
  return inputs;
}

}  // namespace functions_target
}  // namespace

const Target kFunctions{"functions", functions_target::run, functions_target::seeds};

}  // namespace faro::fuzz

#endif
