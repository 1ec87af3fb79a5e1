#include <fmt/core.h>

#include <cmath>

#include "faro/base/error.h"
#include "functions/casts.h"
#include "functions/scalar/values.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

// The months or the microseconds of an interval, and the way back.
Term amount_of(const Term& interval) {
  return fill(interval.type.is_year_month() ? "faro_months($0)" : "faro_micros($0)", {interval},
              Kind::int64);
}

Term interval_of(std::string_view amount, std::initializer_list<Term> terms, const DataType& type) {
  return fill(fmt::format(fmt::runtime(type.is_year_month() ? "to_months(CAST({} AS INTEGER))"
                                                            : "faro_day_time({})"),
                          amount),
              terms, type);
}

Term negated(const Term& interval) {
  if (interval.type.first_unit == Unit::none) return fill("(-($0))", {interval}, interval.type);
  return interval_of("-($0)", {amount_of(interval)}, interval.type);
}

Term move_time(Term time, const Term& by) {
  const Kind kind = time.type.kind;
  if (kind == Kind::string) {
    if (by.type.is_year_month())
      refuse("[DATATYPE_MISMATCH] cast a string before adding months to it");
    return coerce(move_time(coerce(std::move(time), Kind::timestamp), by), Kind::string);
  }
  if (kind == Kind::date && by.type.first_unit == Unit::none)
    return fill("CAST($0 + faro_whole_days($1) AS DATE)", {time, by}, kind);
  if (kind == Kind::date && by.type.last_unit <= Unit::day)
    return fill("CAST($0 + $1 AS DATE)", {time, by}, kind);
  if (kind == Kind::timestamp_ntz) return fill("($0 + $1)", {time, by}, kind);
  // A sum of intervals may have whole days among its microseconds.
  return fill(by.type.is_day_time() ? "faro_add_interval($0, faro_day_time(faro_micros($1)), $z)"
                                    : "faro_add_interval($*, $z)",
              {coerce(std::move(time), Kind::timestamp), by}, Kind::timestamp);
}

Term time_difference(Call& call) {
  const DataType type = unify(call.arguments);
  if (type.kind == Kind::date)
    return fill("faro_day_time(($0 - $1) * 86400000000)", call,
                DataType::interval(Unit::day, Unit::day));
  return fill(type.kind == Kind::timestamp
                  ? "faro_day_time(epoch_us(faro_local($0, $z)) - epoch_us(faro_local($1, $z)))"
                  : "faro_day_time(epoch_us($0) - epoch_us($1))",
              call, DataType::interval(Unit::day, Unit::second));
}

Term add_or_subtract(Call& call) {
  const bool adds = call.name == "+" || call.name == "try_add";
  Term& left = call.arguments[0];
  Term& right = call.arguments[1];
  const auto is_time = [](const Term& term) {
    return is_datetime(term.type) || term.type.kind == Kind::string;
  };
  const auto is_days = [](const Term& term) {
    return is_integral(term.type) && term.type.kind != Kind::int64;
  };
  const std::string name = fill_label(call.name.size() == 1 ? "$0 $f $1" : "$f($*)", call);
  if (adds && (is_time(right) || is_days(left))) std::swap(left, right);
  if (left.type.kind == Kind::date && is_days(right)) {
    Term term = call_function(adds ? "date_add" : "date_sub", {left, right});
    if (call.name.size() == 1) term.name = fill_label(adds ? "date_add($*)" : "date_sub($*)", call);
    return term;
  }
  if (is_time(left) && right.type.is_interval()) {
    Term term = move_time(left, adds ? right : negated(right));
    term.name = name;
    return term;
  }
  if (!adds && is_time(left) && is_time(right)) return time_difference(call);
  if (!left.type.is_interval() && !right.type.is_interval())
    refuse_argument(call, 1, "a number beside a number, or an interval beside a date or a time");
  const DataType type = unify(call.arguments);
  if (type.first_unit == Unit::none) return fill(adds ? "($0 + $1)" : "($0 - $1)", call, type);
  return interval_of(adds ? "$0 + $1" : "$0 - $1", {amount_of(left), amount_of(right)}, type);
}

Term scale_interval(Call& call) {
  if (call.arguments[1].type.is_interval()) std::swap(call.arguments[0], call.arguments[1]);
  const bool is_year_month = call.arguments[0].type.is_year_month();
  return fill(
      fmt::format("faro_{}scale_interval($0, $1, {}, {})", call.name.size() > 1 ? "try_" : "",
                  call.name == "/" || call.name == "try_divide", is_year_month),
      {amount_of(call.arguments[0]), call.arguments[1]},
      is_year_month ? DataType::interval(Unit::year, Unit::month)
                    : DataType::interval(Unit::day, Unit::second));
}

Term interval_sign(Call& call) {
  const Term& value = call.arguments[0];
  if (call.name == "negative") return negated(value);
  if (call.name == "abs") return interval_of("abs($0)", {amount_of(value)}, value.type);
  return fill_as("sign($0)", Call{"", {amount_of(value)}}, Kind::float64);
}

Term interval_quotient(Call& call) {
  return fill("faro_quotient($*)", {amount_of(call.arguments[0]), amount_of(call.arguments[1])},
              Kind::int64);
}

Term interval_bucket(Call& call) {
  for (std::size_t i = 0; i < 3; ++i) {
    if (call.arguments[i].name == "NULL") refuse_argument(call, i, "an interval");
    call.arguments[i] = amount_of(call.arguments[i]);
  }
  return call_function(call.name, call.arguments);
}

Term make_interval(Call& call) {
  call.arguments.back() = coerce(call.arguments.back(), DataType::decimal(18, 6));
  if (call.name != "make_dt_interval") return fill("faro_$f($*)", call, DataType::interval());
  return fill("faro_day_time(faro_micros(faro_make_interval(0, 0, 0, $*)))", call,
              DataType::interval(Unit::day, Unit::second));
}

constexpr std::string_view kOperatorLabel = "($0 $f $1)";

constexpr Function kIntervalRows[]{
    {"+ -", "any any", {}, {}, add_or_subtract, kOperatorLabel},
    {"try_add try_subtract", "any any", {}, {}, add_or_subtract},
    {"* /", "ym number", {}, {}, scale_interval, kOperatorLabel},
    {"* /", "dt number", {}, {}, scale_interval, kOperatorLabel},
    {"*", "number ym", {}, {}, scale_interval, "($1 * $0)"},
    {"*", "number dt", {}, {}, scale_interval, "($1 * $0)"},
    {"try_multiply try_divide", "ym number", {}, {}, scale_interval},
    {"try_multiply try_divide", "dt number", {}, {}, scale_interval},
    {"div", "ym ym", {}, {}, interval_quotient, kOperatorLabel},
    {"div", "dt dt", {}, {}, interval_quotient, kOperatorLabel},
    {"negative", "ym", {}, {}, interval_sign, "(- $0)"},
    {"negative", "dt", {}, {}, interval_sign, "(- $0)"},
    {"negative", "calendar~", {}, {}, interval_sign, "(- $0)"},
    {"abs sign signum", "ym", {}, {}, interval_sign},
    {"abs sign signum", "dt", {}, {}, interval_sign},
    {"width_bucket", "ym ym ym long", {}, {}, interval_bucket},
    {"width_bucket", "dt dt dt long", {}, {}, interval_bucket},
    {"make_ym_interval", "int=0 int=0", "ym", "to_months($0 * 12 + $1)"},
    {"make_dt_interval", "int=0 int=0 int=0 operand=0.000000", {}, {}, make_interval},
    {"try_make_interval",
     "int int=0 int=0 int=0 int=0 int=0 operand=0.000000",
     {},
     {},
     make_interval},
    {"make_interval",
     "int=0 int=0 int=0 int=0 int=0 int=0 operand=0.000000",
     {},
     {},
     make_interval},
};

// Rounded half up. Nothing if it overflows.
std::optional<std::int64_t> scaled_amount(NativeRow& row) {
  const std::int64_t amount = row.bigint(0);
  const bool divides = row.get<bool>(2);
  if (is_real(row, 1)) {
    const auto real = static_cast<double>(amount);
    const double value = std::round(divides ? real / real_of(row, 1) : real * real_of(row, 1));
    return value >= -0x1p63 && value < 0x1p63 ? std::optional(saturated(value)) : std::nullopt;
  }
  Digits value(amount, 0);
  if (divides) {
    // One more digit decides the rounding.
    Int128 dividend = amount;
    for (int power = 0; power <= row.column(1).scale; ++power) {
      if (__builtin_mul_overflow(dividend, 10, &dividend))
        throw Error(ErrorCode::unsupported, "an interval's divisor has too many decimals for faro");
    }
    value = Digits(dividend / row.column(1).digits(row.row()), 1);
  } else {
    value = Digits::product(value, digits_of(row, 1));
  }
  return parse_integer(value.round(0, Rounding::half_up).append(row.buffer(), 0));
}

void fail_interval(NativeRow& row) {
  row.fail("[INTERVAL_ARITHMETIC_OVERFLOW] an interval is too long");
}

void give_scaled_interval(NativeRow& row) {
  if (row.get<bool>(2) && real_of(row, 1) == 0)
    return row.fail(
        "[INTERVAL_DIVIDED_BY_ZERO] a division by zero; try_divide gives a NULL instead");
  const std::optional<std::int64_t> amount = scaled_amount(row);
  const bool is_year_month = row.get<bool>(3);
  if (!amount || (is_year_month && *amount != static_cast<std::int32_t>(*amount)))
    return fail_interval(row);
  row.give(is_year_month ? duckdb_interval{static_cast<std::int32_t>(*amount), 0, 0}
                         : day_time(*amount));
}

void give_made_interval(NativeRow& row) {
  duckdb_interval value{};
  const auto overflows = [](auto count, auto size, auto more, auto& sum) {
    return __builtin_mul_overflow(count, size, &sum) || __builtin_add_overflow(sum, more, &sum);
  };
  if (overflows(row.integer(0), 12, row.integer(1), value.months) ||
      overflows(row.integer(2), 7, row.integer(3), value.days) ||
      overflows(std::int64_t{row.integer(4)} * 60 + row.integer(5), 60 * kMicrosPerSecond,
                row.bigint(6), value.micros))
    return fail_interval(row);
  row.give(value);
}

constexpr Native kIntervalNativeRows[]{
    {"scale_interval", "long any boolean boolean", "calendar", give_scaled_interval, kHasTry},
    {"make_interval", "int int int int int int decimal(18,6)", "calendar", give_made_interval,
     kHasTry},
    {"whole_days", "calendar", "calendar",
     [](NativeRow& row) {
       if (row.get<duckdb_interval>(0).micros == 0) return row.give(row.get<duckdb_interval>(0));
       row.fail("[INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION] only whole days add to a DATE");
     }},
};

}  // namespace

extern const Group kIntervals{"Intervals", Role::scalar, kIntervalRows};
extern const Natives kIntervalNatives{kIntervalNativeRows};

}  // namespace faro::sql::dialect
