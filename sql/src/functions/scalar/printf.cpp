#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/time_text.h"
#include "functions/scalar/values.h"
#include "functions/table.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

[[noreturn]] void refuse_format(std::string_view format, std::string_view fault) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("[INVALID_FORMAT] the format {} {}", quote(format), fault));
}

// One % of java.util.Formatter, and the text before it.
struct Specifier {
  std::string before;
  char conversion = 0;  // 0 after the last one.
  std::size_t argument = 0;
  std::string flags{};
  int width = 0;
  int precision = -1;

  bool has(char flag) const { return flags.find(flag) != std::string::npos; }
};

struct JavaFormat {
  std::vector<Specifier> parts;

  explicit JavaFormat(std::string_view format) {
    std::size_t ordinary = 0;
    for (TimeText in{format};;) {
      Specifier& part =
          parts.emplace_back(Specifier{std::string(in.rest.substr(0, in.rest.find('%')))});
      in.rest.remove_prefix(part.before.size());
      if (!in.take('%')) return;
      int index = 0;
      if (TimeText ahead = in; ahead.take_number(index, 1, 6) && ahead.take('$')) {
        if (index == 0) refuse_format(format, "has 0$, but arguments count from 1");
        part.argument = index;
        in = ahead;
      }
      part.flags = in.rest.substr(0, in.rest.find_first_not_of("-+ 0,"));
      in.rest.remove_prefix(part.flags.size());
      in.take_number(part.width, 1, 6);
      if ((in.take('.') && !in.take_number(part.precision, 1, 3)) || in.rest.empty())
        refuse_format(format, "has a % that is cut short");
      part.conversion = take_character(in.rest)[0];
      if (!is_allowed(part)) refuse_format(format, "has a conversion or a flag that faro lacks");
      if (part.argument == 0 && part.conversion != '%' && part.conversion != 'n')
        part.argument = ++ordinary;
    }
  }

  static bool is_allowed(const Specifier& part) {
    const auto is_in = [&](std::string_view all) {
      return all.find(part.conversion) != std::string_view::npos;
    };
    const std::string_view flags = is_in("df")    ? "-+ 0,"
                                   : is_in("eE")  ? "-+ 0"
                                   : is_in("xXo") ? "-0"
                                                  : "-";
    return is_in("sSbdxXofeE%n") && part.flags.find_first_not_of(flags) == std::string::npos &&
           (part.precision < 0 || is_in("sSbfeE")) && (part.width == 0 || !is_in("n")) &&
           (part.width > 0 || !(part.has('-') || part.has('0'))) &&
           !(part.has('-') && part.has('0')) && !(part.has('+') && part.has(' '));
  }
};

// The bits of an integer's type, or 0 for any other.
int integer_bits(const NativeColumn& column) {
  switch (column.type) {
    case DUCKDB_TYPE_TINYINT: return 8;
    case DUCKDB_TYPE_SMALLINT: return 16;
    case DUCKDB_TYPE_INTEGER: return 32;
    case DUCKDB_TYPE_BIGINT: return 64;
    default: return 0;
  }
}

void append_as_text(std::string& out, const NativeRow& row, const Specifier& part) {
  const std::size_t i = part.argument;
  const std::size_t start = out.size();
  const duckdb_type type = row.column(i).type;
  if (part.conversion == 'b' || (type == DUCKDB_TYPE_BOOLEAN && !row.is_null(i))) {
    out += !row.is_null(i) && (type != DUCKDB_TYPE_BOOLEAN || row.get<bool>(i)) ? "true" : "false";
  } else if (row.is_null(i) || type == DUCKDB_TYPE_VARCHAR) {
    out += row.is_null(i) ? "null" : row.text(i);
  } else if (is_real(row, i)) {
    out += type == DUCKDB_TYPE_FLOAT ? java_text(row.get<float>(i)) : java_text(row.real(i));
  } else {
    const Digits digits = digits_of(row, i);
    if (digits.whole_digits() < -5 || (digits.is_zero() && row.column(i).scale > 6))
      refuse_format(row.text(0), "cannot show so small a decimal in faro; cast it to STRING");
    digits.append(out, row.column(i).scale);
  }
  if (part.precision >= 0)
    out.resize(start + skip_characters(std::string_view(out).substr(start), part.precision));
}

void append_real(std::string& out, double value, const Specifier& part) {
  const int precision = part.precision < 0 ? 6 : part.precision;
  Digits digits(value);
  if (part.conversion == 'f') {
    digits.round(precision, Rounding::half_up)
        .append_magnitude(out, precision, part.has(',') ? 3 : 0);
    return;
  }
  digits.round(precision + 1 - digits.whole_digits(), Rounding::half_up);
  const int exponent = digits.is_zero() ? 0 : digits.whole_digits() - 1;
  digits.shift(-exponent).append_magnitude(out, precision, 0) += exponent < 0 ? "e-" : "e+";
  append_padded(out, std::abs(exponent), 2);
}

void append_as_number(std::string& out, const NativeRow& row, const Specifier& part) {
  const std::size_t i = part.argument;
  const bool wants_real = part.conversion == 'f' || (part.conversion | 0x20) == 'e';
  const int bits = integer_bits(row.column(i));
  if (wants_real ? !is_real(row, i) : bits == 0)
    refuse_format(
        row.text(0),
        fmt::format("needs {} for %{}", wants_real ? "a DOUBLE" : "an integer", part.conversion));
  const double value = real_of(row, i);
  const std::size_t start = out.size();
  const bool is_signed = wants_real || part.conversion == 'd';
  if (is_signed && !std::isnan(value))
    out += std::signbit(value) ? "-" : part.has('+') ? "+" : part.has(' ') ? " " : "";
  const std::size_t after_sign = out.size();
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : "Infinity";
    return;
  }
  if (wants_real) {
    append_real(out, value, part);
  } else if (is_signed) {
    digits_of(row, i).append_magnitude(out, 0, part.has(',') ? 3 : 0);
  } else {
    std::array<char, 24> room{};
    const auto all = static_cast<std::uint64_t>(row.column(i).digits(row.row()));
    out.append(room.data(), std::to_chars(room.begin(), room.end(), all & UINT64_MAX >> (64 - bits),
                                          part.conversion == 'o' ? 8 : 16)
                                .ptr);
  }
  if (part.has('0') && out.size() - start < static_cast<std::size_t>(part.width))
    out.insert(after_sign, part.width - (out.size() - start), '0');
}

void append_specified(std::string& out, const NativeRow& row, const Specifier& part) {
  const std::size_t start = out.size();
  if (part.conversion == '%' || part.conversion == 'n') {
    out += part.conversion == 'n' ? '\n' : '%';
  } else if (part.argument >= row.size()) {
    refuse_format(row.text(0), "needs more arguments");
  } else if (row.is_null(part.argument) || (part.conversion | 0x20) == 's' ||
             part.conversion == 'b') {
    append_as_text(out, row, part);
  } else {
    append_as_number(out, row, part);
  }
  // Java counts UTF-16's units.
  std::int64_t size = 0;
  for (char& c : std::span(out).subspan(start)) {
    size += continues_character(c) ? 0 : (c & 0xf8) == 0xf0 ? 2 : 1;
    if (part.conversion >= 'a') continue;
    if ((c & 0x80) != 0) refuse_format(row.text(0), "has %S, which takes only ASCII; use upper");
    c = ascii_upper(c);
  }
  if (part.precision >= 0 && size > count_characters(std::string_view(out).substr(start)))
    refuse_format(row.text(0), "cannot cut a text with an emoji in faro; use left");
  if (size < part.width) out.insert(part.has('-') ? out.size() : start, part.width - size, ' ');
}

void format_string(NativeRow& row) {
  if (row.is_null(0)) return row.give_null();
  std::string& out = row.buffer();
  for (const Specifier& part : row.compiled<JavaFormat>(0).parts) {
    out += part.before;
    if (part.conversion != 0) append_specified(out, row, part);
  }
  row.give_text(out);
}

// A pattern of Java's DecimalFormat that has only digits, commas and a point.
struct DecimalFormat {
  int group = 3;
  int least_whole = 1;
  int least_fraction = 0;
  int most_fraction = 0;

  explicit DecimalFormat(int scale) : least_fraction(scale), most_fraction(scale) {}
  explicit DecimalFormat(std::string_view pattern) {
    if (pattern.empty()) return;
    const std::string_view whole = pattern.substr(0, pattern.find('.'));
    const std::string_view fraction = pattern.substr(std::min(whole.size() + 1, pattern.size()));
    if (whole.find_first_not_of("#0,") != std::string_view::npos || whole.empty() ||
        fraction.find_first_not_of("#0") != std::string_view::npos || pattern.size() > 100 ||
        whole.find('#', whole.find('0')) != std::string_view::npos || whole.ends_with(',') ||
        fraction.find("#0") != std::string_view::npos || pattern.ends_with('.'))
      refuse_format(pattern, "is not like '#,##0.0#', which is all that faro has");
    const std::size_t comma = whole.rfind(',');
    group = comma == std::string_view::npos ? 0 : static_cast<int>(whole.size() - comma - 1);
    least_whole = static_cast<int>(std::ranges::count(whole, '0'));
    least_fraction = static_cast<int>(std::ranges::count(fraction, '0'));
    most_fraction = static_cast<int>(fraction.size());
    if (least_whole == 0 && least_fraction == 0) least_whole = 1;
  }

  void give(NativeRow& row) const {
    std::string& out = row.buffer();
    const double real = real_of(row, 0);
    if (!std::isfinite(real))
      return row.give_text(std::isnan(real) ? "NaN" : real < 0 ? "-∞" : "∞");
    Digits digits = digits_of(row, 0);
    if (digits.negative()) out += '-';
    // Where the shortest digits end in a tie, the double's exact value decides.
    if (is_real(row, 0) && digits.fraction_digits() == most_fraction + 1) {
      std::array<char, 400> room{};
      digits = Digits(
          *parse_real<double>({room.data(), std::to_chars(room.begin(), room.end(), real,
                                                          std::chars_format::fixed, most_fraction)
                                                .ptr}));
    }
    digits.round(most_fraction, Rounding::half_even);
    const std::size_t start = out.size();
    for (int power = least_whole - 1; power >= std::max(digits.whole_digits(), 1); --power)
      out += group > 0 && power % group == 0 ? "0," : "0";
    digits.append_magnitude(out, std::max(least_fraction, digits.fraction_digits()), group);
    if (least_whole == 0 && digits.whole_digits() <= 0) out.erase(start, 1);
    row.give_text(out);
  }
};

Term printed(Call& call) {
  for (std::size_t i = 1; i < call.arguments.size(); ++i) {
    // Spark would print how it stores any other value.
    if (call.arguments[i].type.kind > Kind::string)
      refuse_argument(call, i, "a string, a number or a boolean");
  }
  return fill("faro_format_string($*)", call, Kind::string);
}

constexpr Function kPrintfRows[]{
    {"format_string printf", "string any...", {}, {}, printed},
    {"format_number", "number~ int~", "string", "faro_format_number($*)"},
    {"format_number", "number~ string~", "string", "faro_format_by_pattern($*)"},
};

constexpr Native kPrintfNativeRows[]{
    {"format_string", "string any...", "string", format_string, kSeesNulls},
    {"format_number", "any int", "string",
     [](NativeRow& row) {
       constexpr int kMostDecimals = 340;
       if (row.integer(1) > kMostDecimals)
         return row.fail("format_number shows at most 340 decimals");
       row.integer(1) < 0 ? row.give_null() : DecimalFormat(row.integer(1)).give(row);
     }},
    {"format_by_pattern", "any string", "string",
     [](NativeRow& row) { row.compiled<DecimalFormat>(1).give(row); }},
};

}  // namespace

extern const Group kPrintf{"Formats", Role::scalar, kPrintfRows};
extern const Natives kPrintfNatives{kPrintfNativeRows};

}  // namespace faro::sql::dialect
