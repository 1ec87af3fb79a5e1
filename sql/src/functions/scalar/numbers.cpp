#include <algorithm>
#include <charconv>
#include <cmath>

#include "functions/casts.h"
#include "functions/scalar/values.h"
#include "functions/table.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

Rounding rounding_of(std::string_view name) {
  if (name == "round") return Rounding::half_up;
  if (name == "bround") return Rounding::half_even;
  return name == "floor" ? Rounding::floor : Rounding::ceiling;
}

Term round_to_scale(Call& call) {
  const DataType& from = call.arguments[0].type;
  const auto scale =
      static_cast<int>(std::clamp<std::int64_t>(integer_of(call.arguments[1]), -999, 999));
  const std::string mode = std::to_string(static_cast<int>(rounding_of(call.name)));
  if (is_real(from)) return fill_as("faro_round_real($0, $1, " + mode + ")", call, from);
  const std::string rounded = "faro_round($0, $1, " + mode + ")";
  if (is_integral(from)) return fill_as(scale >= 0 ? "$0" : rounded, call, from);
  const int whole = from.precision - from.scale + 1;
  const int kept = std::clamp<int>(scale, 0, from.scale);
  const DataType type =
      DataType::decimal(std::min(scale < 0 ? std::max(whole, 1 - scale) : whole + kept, 38), kept);
  const bool is_plain = scale >= from.scale || (scale >= 0 && call.name == "round");
  return fill_as(is_plain ? "$0" : rounded, call, type);
}

// With a scale, these two make a decimal of any number.
Term ceil_or_floor_to_scale(Call& call) {
  Term& value = call.arguments[0];
  const DataType type = value.type.kind == Kind::float32   ? DataType::decimal(14, 7)
                        : value.type.kind == Kind::float64 ? DataType::decimal(30, 15)
                                                           : as_decimal(value.type);
  value = coerce(value, type);
  return round_to_scale(call);
}

Term ceil_or_floor(Call& call) {
  const DataType& from = call.arguments[0].type;
  if (is_integral(from)) return fill_as("$0", call, Kind::int64);
  if (is_real(from)) return fill("faro_saturate($f($0))", call, Kind::int64);
  return fill_as("$f($0)", call,
                 from.scale == 0 ? from : DataType::decimal(from.precision - from.scale + 1, 0));
}

Term random_number(Call& call) {
  if (!call.arguments.empty())
    refuse_call(call, "with a seed, whose numbers depend on Spark's partitions");
  Term term = fill(call.name == "randn" ? "(sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()))"
                                        : "random()",
                   call, Kind::float64);
  term.once = true;
  return term;
}

constexpr std::string_view kInCapitals = "$F($*)";

constexpr Function kMathRows[]{
    {"round bround", "number int!=0", {}, {}, round_to_scale},
    {"ceil ceiling floor", "number", {}, {}, ceil_or_floor, kInCapitals},
    {"ceil ceiling floor", "decimal~ int~!", {}, {}, round_to_scale},
    {"ceil ceiling floor", "number~ int~!", {}, {}, ceil_or_floor_to_scale},
    {"rint", "double", "double", "faro_rint($0)"},
    {"sign", "double", "double", "faro_signum($0)"},
    {"signum", "double", "double", "faro_signum($0)", nullptr, kInCapitals},
    {"sqrt cbrt exp sin cos tan asin acos atan sinh cosh tanh degrees radians", "double", "double",
     "$f($0)", nullptr, kInCapitals},
    {"cot", "double", "double", "1 / tan($0)", nullptr, kInCapitals},
    {"sec", "double", "double", "1 / cos($0)", nullptr, kInCapitals},
    {"csc", "double", "double", "1 / sin($0)", nullptr, kInCapitals},
    {"asinh acosh atanh expm1 log1p", "double", "double", "faro_$f($0)", nullptr, kInCapitals},
    {"atan2", "double double", "double", "atan2($0 + 0, $1 + 0)", nullptr, kInCapitals},
    {"hypot", "double double", "double", "faro_hypot($*)", nullptr, kInCapitals},
    {"pow", "double double", "double", "faro_pow($*)"},
    {"power", "double double", "double", "faro_pow($*)", nullptr, kInCapitals},
    {"ln", "double", "double", "faro_ln($0)"},
    {"log", "double", "double", "faro_ln($0)", nullptr, "LOG(E(), $0)"},
    {"log", "double double", "double", "faro_ln($1) / faro_ln($0)", nullptr, kInCapitals},
    {"log2", "double", "double", "faro_ln($0) / ln(2)", nullptr, kInCapitals},
    {"log10", "double", "double", "CASE WHEN $0 > 0 THEN log10($0) END", nullptr, kInCapitals},
    {"pi", "", "double", "pi()", nullptr, kInCapitals},
    {"e", "", "double", "'2.718281828459045'", nullptr, kInCapitals},
    {"factorial", "int", "long", "CASE WHEN $0 BETWEEN 0 AND 20 THEN factorial($0) END"},
    {"bin", "long", "string", "bin($0)"},
    {"conv", "string int int", "string", "faro_conv($*)"},
    {"width_bucket", "double double double long", "long", "faro_width_bucket($*)"},
    {"rand random randn", "long?", {}, {}, random_number},
};

void round_real(NativeRow& row) {
  const double value = real_of(row, 0);
  if (!std::isfinite(value)) return row.give(value);
  Digits digits(value);
  digits.round(row.integer(1), static_cast<Rounding>(row.integer(2)));
  row.give<double>(row.column(0).type == DUCKDB_TYPE_FLOAT ? digits.to_real<float>()
                                                           : digits.to_real<double>());
}

void round_exact(NativeRow& row) {
  Digits digits = digits_of(row, 0);
  digits.round(row.integer(1), static_cast<Rounding>(row.integer(2)));
  row.give_text(digits.append(row.buffer(), std::clamp(row.integer(1), 0, row.column(0).scale)));
}

// It reads digits up to the first foreign one, as 64 bits without a sign. A negative base for the
// result gives them a sign.
void convert_base(NativeRow& row) {
  const std::int64_t from = row.integer(1);
  const std::int64_t to = std::abs(std::int64_t{row.integer(2)});
  std::string_view text = row.text(0);
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (std::min(from, to) < 2 || std::max(from, to) > 36 || text.empty()) return row.give_null();
  bool negative = text.starts_with('-');
  std::uint64_t value = 0;
  if (std::from_chars(text.begin() + (negative ? 1 : 0), text.end(), value, static_cast<int>(from))
          .ec == std::errc::result_out_of_range)
    return row.fail("[ARITHMETIC_OVERFLOW] the number for conv has more than 64 bits");
  const bool is_signed = row.integer(2) < 0;
  const bool is_large = value >> 63 != 0;
  if (negative && !is_signed) value = is_large ? UINT64_MAX : 0 - value;
  if (is_signed && is_large) value = 0 - value;
  negative = is_signed && (negative || is_large);
  std::array<char, 65> room{'-'};
  char* const end = std::to_chars(room.begin() + 1, room.end(), value, static_cast<int>(to)).ptr;
  std::transform(room.begin(), end, room.begin(), ascii_upper);
  row.give_text({room.data() + (negative ? 0 : 1), end});
}

void width_bucket(NativeRow& row) {
  const double value = row.real(0);
  const double first = row.real(1);
  const double last = row.real(2);
  const std::int64_t buckets = row.bigint(3);
  if (buckets <= 0 || buckets == INT64_MAX || std::isnan(value) || first == last ||
      !std::isfinite(first) || !std::isfinite(last))
    return row.give_null();
  if (first < last ? value < first : value > first) return row.give<std::int64_t>(0);
  if (first < last ? value >= last : value <= last) return row.give(buckets + 1);
  const auto before = static_cast<std::uint64_t>(
      saturated(static_cast<double>(buckets) * (value - first) / (last - first)));
  row.give(before + 1);
}

// Spark's formulas are less exact than the C library's.
double inverse_sinh(double x) {
  return std::isinf(x * x) ? std::asinh(x) : std::log(x + std::sqrt(x * x + 1));
}
double inverse_cosh(double x) {
  return std::isinf(x * x) || x < 1 ? std::acosh(x) : std::log(x + std::sqrt(x * x - 1));
}

template <double (*Of)(double)>
void of_real(NativeRow& row) {
  row.give(Of(row.real(0)));
}

constexpr Native kMathNativeRows[]{
    {"round_real", "any int int", "double", round_real},
    {"round", "any int int", "string", round_exact},
    {"saturate", "double", "long", [](NativeRow& row) { row.give(saturated(row.real(0))); }},
    {"rint", "double", "double", of_real<std::nearbyint>},
    {"asinh", "double", "double", of_real<inverse_sinh>},
    {"acosh", "double", "double", of_real<inverse_cosh>},
    {"atanh", "double", "double", of_real<std::atanh>},
    {"expm1", "double", "double", of_real<std::expm1>},
    {"signum", "double", "double",
     [](NativeRow& row) {
       row.give(row.real(0) > 0 ? 1 : row.real(0) < 0 ? -1 : row.real(0));
     }},
    {"ln", "double", "double",
     [](NativeRow& row) { row.real(0) <= 0 ? row.give_null() : row.give(std::log(row.real(0))); }},
    {"log1p", "double", "double",
     [](NativeRow& row) {
       row.real(0) <= -1 ? row.give_null() : row.give(std::log1p(row.real(0)));
     }},
    {"hypot", "double double", "double",
     [](NativeRow& row) { row.give(std::hypot(row.real(0), row.real(1))); }},
    {"pow", "double double", "double",
     [](NativeRow& row) {
       const bool is_undefined = std::abs(row.real(0)) == 1 && !std::isfinite(row.real(1));
       row.give(is_undefined ? std::nan("") : std::pow(row.real(0), row.real(1)));
     }},
    {"conv", "string int int", "string", convert_base},
    {"width_bucket", "double double double long", "long", width_bucket},
};

}  // namespace

extern const Group kMath{"Mathematics", Role::scalar, kMathRows};
extern const Natives kMathNatives{kMathNativeRows};

}  // namespace faro::sql::dialect
