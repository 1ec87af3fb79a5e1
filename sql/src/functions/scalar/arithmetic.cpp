#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "duck/sql_text.h"
#include "functions/casts.h"
#include "functions/scalar/values.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

bool is_try(const Call& call) { return call.name.starts_with("try_"); }
std::string_view native_prefix(const Call& call) { return is_try(call) ? "faro_try_" : "faro_"; }

// Beside a decimal, an integer literal has only as many digits as it needs.
DataType decimal_of(const Term& term) {
  if (!term.literal || !is_integral(term.type) || term.type.kind == Kind::int8)
    return as_decimal(term.type);
  return DataType::decimal(
      static_cast<int>(term.literal->size()) - (term.literal->starts_with('-') ? 1 : 0), 0);
}

// Brings both sides to one type, or to two decimals. Returns whether they are decimals.
bool promote(Call& call) {
  std::vector<Term>& sides = call.arguments;
  if (sides[0].type.kind == Kind::string && !is_numeric(sides[1].type))
    refuse_argument(call, 1, "a number beside a string");
  if (sides[1].type.kind == Kind::string && !is_numeric(sides[0].type))
    refuse_argument(call, 0, "a number beside a string");
  DataType type = wider_type(sides[0].type, sides[1].type);
  if (type.kind == Kind::null) type = Kind::float64;
  for (Term& side : sides) {
    const bool keeps_digits = type.kind == Kind::decimal && side.type.kind != Kind::null;
    const DataType to = keeps_digits ? decimal_of(side) : type;
    const bool or_null = is_try(call) && side.type.kind == Kind::string;
    side = or_null ? cast(std::move(side), to, true) : coerce(std::move(side), to);
  }
  return type.kind == Kind::decimal;
}

bool is_safe_divisor(const Term& term) {
  return term.literal && parse_real<double>(*term.literal).value_or(0) > 0;
}

std::string widened(std::string_view value, int precision, int scale) {
  return fmt::format("CAST({} AS DECIMAL({},{}))", value, std::min(precision, 38), scale);
}

Term decimal_arithmetic(Call& call, char sign) {
  const DataType& a = call.arguments[0].type;
  const DataType& b = call.arguments[1].type;
  const int scale = sign == '*' ? a.scale + b.scale : std::max(a.scale, b.scale);
  const int precision = sign == '*'
                            ? a.precision + b.precision + 1
                            : std::max(a.precision - a.scale, b.precision - b.scale) + scale + 1;
  const DataType type = adjusted_decimal(precision, scale);
  // DuckDB cannot give up digits, nor add what overflows on the way to a common scale.
  if (type.scale < scale || is_try(call) || (sign != '*' && precision > 39)) {
    return fill_as(fmt::format("{}decimal_arithmetic($0, $1, '{}', {}, {})", native_prefix(call),
                               sign, type.precision, type.scale),
                   call, type);
  }
  // The product of two narrow sides would have at most 18 digits. With this width DuckDB's type is
  // mostly Spark's already, which saves a cast.
  const bool widens = sign == '*' && precision > 19;
  const int width = std::max(a.precision + 1, b.precision <= 18 ? 19 : 0);
  return fill_as(fmt::format("{} {} $1", widens ? widened("$0", width, a.scale) : "$0", sign), call,
                 type);
}

template <char Sign>
Term arithmetic(Call& call) {
  if (promote(call)) return decimal_arithmetic(call, Sign);
  const DataType type = call.arguments[0].type;
  if (!is_try(call) || is_real(type)) return fill(fmt::format("($0 {} $1)", Sign), call, type);
  return fill(fmt::format("TRY_CAST(CAST($0 AS HUGEINT) {} $1 AS {})", Sign, type_sql(type)), call,
              type);
}

Term divide(Call& call) {
  const bool is_decimal = promote(call);
  const bool is_safe = is_safe_divisor(call.arguments[1]);
  const int scale =
      is_decimal ? std::max(call.arguments[0].type.scale, call.arguments[1].type.scale) : 0;
  for (Term& side : call.arguments) {
    side = coerce(std::move(side), Kind::float64);
    // Whole numbers are exact as doubles, so 0.3 / 0.1 is 3 and not just below it.
    if (scale > 0) side.sql = fmt::format("round({} * 1e{})", side.sql, scale);
  }
  return fill(is_safe ? "($0 / $1)" : fmt::format("{}divide($0, $1)", native_prefix(call)), call,
              Kind::float64);
}

// Both sides as decimals of one scale, which is returned.
int align_decimals(Call& call) {
  const DataType a = call.arguments[0].type;
  const DataType b = call.arguments[1].type;
  const int scale = std::max(a.scale, b.scale);
  const int whole = std::max(a.precision - a.scale, b.precision - b.scale);
  for (Term& side : call.arguments)
    side = coerce(std::move(side), DataType::decimal(std::min(whole + scale, 38), scale));
  return scale;
}

Term integral_divide(Call& call) {
  if (call.arguments[0].type.kind == Kind::null && call.arguments[1].type.kind == Kind::null)
    return cast(null_literal(), Kind::int64);
  const bool is_safe = is_safe_divisor(call.arguments[1]);
  if (promote(call)) {
    align_decimals(call);
  } else if (is_real(call.arguments[0].type)) {
    refuse_argument(call, 0, "integers or decimals");
  } else if (is_safe) {
    return fill_as("$0 // $1", call, Kind::int64);
  }
  return fill("faro_quotient($0, $1)", call, Kind::int64);
}

Term modulus(Call& call) {
  const bool positive = call.name == "pmod";
  const bool is_safe = is_safe_divisor(call.arguments[1]) && !positive;
  const bool is_decimal = promote(call);
  DataType type = call.arguments[0].type;
  if (is_decimal) {
    const DataType other = call.arguments[1].type;
    const int scale = align_decimals(call);
    type = DataType::decimal(
        std::min(type.precision - type.scale, other.precision - other.scale) + scale, scale);
  }
  if (is_safe && !is_real(type)) return fill_as("$0 % $1", call, type);
  const std::string_view kind = is_decimal ? "decimal" : is_real(type) ? "real" : "integer";
  return fill_as(fmt::format("{}{}_remainder($0, $1, {})", native_prefix(call), kind, positive),
                 call, type);
}

constexpr Function kArithmeticRows[]{
    {"+", "operand operand", {}, {}, arithmetic<'+'>, "($0 + $1)"},
    {"-", "operand operand", {}, {}, arithmetic<'-'>, "($0 - $1)"},
    {"*", "operand operand", {}, {}, arithmetic<'*'>, "($0 * $1)"},
    {"/", "operand operand", {}, {}, divide, "($0 / $1)"},
    {"div", "operand operand", {}, {}, integral_divide, "($0 div $1)"},
    {"%", "operand operand", {}, {}, modulus, "($0 % $1)"},
    {"mod pmod try_mod", "operand operand", {}, {}, modulus},
    {"try_add", "operand operand", {}, {}, arithmetic<'+'>},
    {"try_subtract", "operand operand", {}, {}, arithmetic<'-'>},
    {"try_multiply", "operand operand", {}, {}, arithmetic<'*'>},
    {"try_divide", "operand operand", {}, {}, divide},
    {"negative", "number", "$0", "-($0)", nullptr, "(- $0)"},
    {"positive", "number", "$0", "$0", nullptr, "(+ $0)"},
    {"abs", "number", "$0", "abs($0)"},
};

void fail_for_zero(NativeRow& row, std::string_view name) {
  row.fail(fmt::format(
      "[{}_BY_ZERO] a division by zero; try_divide and try_mod give a NULL instead", name));
}

template <class Real>
Real remainder_of(Real a, Real b, bool positive) {
  const Real rest = std::fmod(a, b);
  return positive && rest < 0 ? std::fmod(rest + b, b) : rest;
}

template <bool IsDecimal>
void exact_remainder(NativeRow& row) {
  const Int128 divisor = row.column(1).digits(row.row());
  if (divisor == 0) return fail_for_zero(row, "REMAINDER");
  Int128 rest = row.column(0).digits(row.row()) % divisor;
  if (row.get<bool>(2) && rest < 0 && (divisor > 0 || !IsDecimal)) {
    // With a negative divisor, Spark's sum may wrap around.
    rest += divisor;
    if (row.column(0).type == DUCKDB_TYPE_INTEGER) rest = static_cast<std::int32_t>(rest);
    if (row.column(0).type == DUCKDB_TYPE_BIGINT) rest = static_cast<std::int64_t>(rest);
    rest %= divisor;
  }
  if (!IsDecimal) return row.give(static_cast<std::int64_t>(rest));
  row.give_text(Digits(rest, row.column(0).scale).append(row.buffer(), row.column(0).scale));
}

void real_remainder(NativeRow& row) {
  if (real_of(row, 1) == 0) return fail_for_zero(row, "REMAINDER");
  row.give<double>(row.column(0).type == DUCKDB_TYPE_FLOAT
                       ? remainder_of(row.get<float>(0), row.get<float>(1), row.get<bool>(2))
                       : remainder_of(row.real(0), row.real(1), row.get<bool>(2)));
}

void exact_quotient(NativeRow& row) {
  const Int128 divisor = row.column(1).digits(row.row());
  if (divisor == 0) return fail_for_zero(row, "DIVIDE");
  const Int128 quotient = row.column(0).digits(row.row()) / divisor;
  if (quotient != static_cast<std::int64_t>(quotient))
    return row.fail("[ARITHMETIC_OVERFLOW] the result of div does not fit BIGINT");
  row.give(static_cast<std::int64_t>(quotient));
}

constexpr Native kArithmeticNativeRows[]{
    {"divide", "double double", "double",
     [](NativeRow& row) {
       row.real(1) == 0 ? fail_for_zero(row, "DIVIDE") : row.give(row.real(0) / row.real(1));
     },
     kHasTry},
    {"quotient", "any any", "long", exact_quotient},
    {"integer_remainder", "any any boolean", "long", exact_remainder<false>, kHasTry},
    {"decimal_remainder", "any any boolean", "string", exact_remainder<true>, kHasTry},
    {"real_remainder", "any any boolean", "double", real_remainder, kHasTry},
    {"decimal_arithmetic", "any any string int int", "string",
     [](NativeRow& row) {
       const Digits a = digits_of(row, 0);
       Digits b = digits_of(row, 1);
       if (row.text(2) == "-") b.negate();
       give_decimal(row, row.text(2) == "*" ? Digits::product(a, b) : Digits::sum(a, b),
                    row.integer(3), row.integer(4));
     },
     kHasTry},
};

}  // namespace

extern const Group kArithmetic{"Arithmetic", Role::scalar, kArithmeticRows};
extern const Natives kArithmeticNatives{kArithmeticNativeRows};

}  // namespace faro::sql::dialect
