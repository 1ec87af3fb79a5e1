// The aggregates of statistics: moments, regressions and percentiles.

#include <fmt/core.h>

#include "functions/casts.h"
#include "functions/nested/parts.h"

namespace faro::sql::dialect {
namespace {

// Each of the two counts only where the other is known.
Term paired(Call& call, std::string_view pattern) {
  const std::vector<Term> pair = call.arguments;
  for (const std::size_t i : {0U, 1U}) {
    call.arguments[i] =
        fill("(CASE WHEN $1 IS NOT NULL THEN $0 END)", {pair[i], pair[1 - i]}, Kind::float64);
  }
  return fill(pattern, call, Kind::float64);
}

// These are made of the aggregates whose partial results combine. y is $0, and x is $1.
Term regression(Call& call) {
  const std::string slope = "(covar_pop($0, $1)$w / nullif(var_pop($1)$w, 0))";
  const std::string& name = call.name;
  if (name == "regr_avgx") return paired(call, "avg($1)$w");
  if (name == "regr_avgy") return paired(call, "avg($0)$w");
  if (name == "regr_sxx") return paired(call, "(var_pop($1)$w * count($1)$w)");
  if (name == "regr_syy") return paired(call, "(var_pop($0)$w * count($1)$w)");
  if (name == "regr_sxy") return paired(call, "(covar_pop($0, $1)$w * count($1)$w)");
  if (name == "regr_slope") return paired(call, slope);
  if (name == "regr_intercept") return paired(call, "(avg($0)$w - " + slope + " * avg($1)$w)");
  return paired(call,
                "(CASE WHEN var_pop($1)$w = 0 THEN NULL WHEN var_pop($0)$w = 0 THEN 1 "
                "ELSE pow(corr($0, $1)$w, 2) END)");
}

Term correlation(Call& call) {
  return paired(call,
                "(CASE WHEN count($0)$w < 2 THEN NULL WHEN var_pop($0)$w * var_pop($1)$w = 0 "
                "THEN error('[DIVIDE_BY_ZERO] corr has a column whose values are all equal') "
                "ELSE corr($0, $1)$w END)");
}

// The second argument, as an array of doubles. DuckDB would count a negative one from the top.
Term checked_fractions(const Call& call) {
  const Term& given = call.arguments[1];
  const bool is_array = given.type.kind == Kind::array;
  const DataType& type = is_array ? element_type(given) : given.type;
  if (!given.constant || (!is_numeric(type) && type.kind != Kind::string))
    refuse_argument(call, 1, "a constant from 0 to 1, or an array of those");
  if (given.literal && is_numeric(type)) {
    const double fraction = std::stod(*given.literal);
    if (!(fraction >= 0 && fraction <= 1)) refuse_argument(call, 1, "a number from 0 to 1");
  }
  return each_element(
      coerce(is_array ? given : call_function("array", {given}), DataType::array(Kind::float64)),
      [](const Term& one) { return fill("faro_fraction($0)", {one}, Kind::float64); });
}

// $0 is the value and $1 the fractions.
Term percentiles(Call& call, bool interpolates) {
  const DataType type = DataType::array(call.arguments[0].type);
  if (interpolates) return fill("quantile_cont($d$0, $1)$w", call, type);
  // Spark takes the rank ceil(n * p). DuckDB rounds otherwise where that product is all but whole,
  // so it is asked for the values on both sides.
  return fill(
      "list_select(quantile_disc($d$0, flatten(list_transform($1, lambda faro_each: "
      "[greatest(faro_each - 1e-14, 0), least(faro_each + 1e-14, 1)])))$w, "
      "faro_rank_sides($1, count($d$0)$w))",
      call, type);
}

Term negated_elements(const Term& array) {
  return fill("list_transform($0, lambda faro_each: 0 - faro_each)", {array}, array.type);
}

Term one_or_all(const Term& values, const Term& fractions) {
  if (fractions.type.kind == Kind::array) return values;
  return fill("list_extract($0, 1)", {values}, element_type(values));
}

Term exact_percentile(Call& call) {
  const bool ordered = call.name.starts_with("percentile_");
  if (ordered && call.within_group.size() != 1)
    refuse(call.name + " needs WITHIN GROUP (ORDER BY ...), with one key");
  if (ordered) call.arguments.insert(call.arguments.begin(), call.within_group[0].term);
  if (call.name == "median" && call.over.find("ORDER BY") != std::string::npos)
    refuse("[INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC] the window of median cannot be ordered");
  if (call.name == "median") call.arguments.push_back(number_literal("0.5"));
  if (call.arguments.size() > 2 && call.arguments[2].literal != "1")
    refuse_call(call, "with a frequency");
  const Term value = call.arguments[0];
  const Term given = call.arguments[1];
  const bool is_interval = value.type.is_year_month() || value.type.is_day_time();
  const std::optional<Term> number =
      implicit_cast(is_interval ? interval_ticks(value) : value, Kind::float64);
  if (!number) refuse_argument(call, 0, "a number or an interval");
  const bool descending = ordered && call.within_group[0].descending;
  call.arguments = {descending ? fill("(- $0)", {*number}, Kind::float64) : *number,
                    checked_fractions(call)};
  Term values = percentiles(call, call.name != "percentile_disc");
  if (descending) values = negated_elements(values);
  if (is_interval) {
    values = each_element(values, [&](const Term& ticks) {
      return interval_of_ticks(fill("trunc($0)", {ticks}, Kind::float64),
                               value.type.is_year_month()
                                   ? DataType::interval(Unit::year, Unit::month)
                                   : DataType::interval(Unit::day, Unit::second));
    });
  }
  Term term = one_or_all(values, given);
  if (ordered) {
    term.name = fmt::format("{}({}) WITHIN GROUP (ORDER BY {}{})", call.name, given.name,
                            value.name, descending ? " DESC" : "");
  }
  return term;
}

// Spark's answer is the exact one for few rows. For many it depends on how they are partitioned,
// and the exact one is among those that it may give.
Term approximate_percentile(Call& call) {
  Term value = call.arguments[0];
  const Term given = call.arguments[1];
  if (value.type.kind == Kind::string || value.type.kind == Kind::null)
    value = coerce(value, Kind::float64);
  if (!is_numeric(value.type) && !is_datetime(value.type) && !value.type.is_year_month() &&
      !value.type.is_day_time())
    refuse_argument(call, 0, "a number, a time or an interval");
  if (integer_of(call.arguments[2]) < 1) refuse_argument(call, 2, "a positive accuracy");
  call.arguments = {value, checked_fractions(call)};
  return one_or_all(percentiles(call, false), given);
}

Term distinct_estimate(Call& call) {
  if (call.arguments[1].literal != "0.05")
    refuse_call(call, "with another error than 0.05; use count(DISTINCT ...)");
  call.arguments[1] = call_function("xxhash64", {call.arguments[0]});
  return fill("faro_distinct_estimate(CASE WHEN $0 IS NOT NULL THEN $1 END)$w", call, Kind::int64);
}

constexpr Function kStatisticRows[]{
    {"stddev std stddev_samp", "double", "double", "stddev_samp($d$0)$w"},
    {"variance var_samp", "double", "double", "var_samp($d$0)$w"},
    {"stddev_pop var_pop", "double", "double", "$f($d$0)$w"},
    {"skewness kurtosis", "double", "double", "faro_$f($d$0)$w"},
    {"covar_pop covar_samp", "double double", "double", "$f($d$0, $1)$w"},
    {.names = "corr", .parameters = "double double", .build = correlation},
    {"regr_count", "number number", "long", "count(CASE WHEN $0 IS NOT NULL THEN $1 END)$w"},
    {.names = "regr_avgx regr_avgy regr_sxx regr_syy regr_sxy regr_slope regr_intercept regr_r2",
     .parameters = "double double",
     .build = regression},
    {.names = "approx_count_distinct",
     .parameters = "any number=0.05",
     .build = distinct_estimate,
     .label = "$f($0)",
     .clauses = kTakesDistinct},
    {.names = "median", .parameters = "any", .build = exact_percentile, .clauses = kTakesDistinct},
    {.names = "percentile",
     .parameters = "any any integral=1",
     .build = exact_percentile,
     .clauses = kTakesDistinct},
    {.names = "percentile_cont percentile_disc",
     .parameters = "double",
     .build = exact_percentile,
     .clauses = kTakesWithinGroup},
    {.names = "percentile_approx approx_percentile",
     .parameters = "any any integral!=10000",
     .build = approximate_percentile,
     .clauses = kTakesDistinct},
};

}  // namespace

extern const Group kStatistics{"Aggregates", Role::aggregate, kStatisticRows};

}  // namespace faro::sql::dialect
