// The aggregates that count, add, pick and collect.

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/nested/parts.h"

namespace faro::sql::dialect {
namespace {

Term count_values(Call& call) {
  if (!call.distinct && call.arguments.size() == 1 && call.arguments[0].literal)
    return fill("count(*)$w", call, Kind::int64);
  if (call.arguments.size() == 1) return fill("count($d$0)$w", call, Kind::int64);
  std::vector<std::string> tests;
  std::vector<std::string> fields;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    tests.push_back(fmt::format("${} IS NOT NULL", i));
    fields.push_back(fmt::format("v{0} := ${0}", i));
  }
  return fill(fmt::format("count($dCASE WHEN {} THEN struct_pack({}) END)$w", join(tests, " AND "),
                          join(fields)),
              call, Kind::int64);
}

// The sum of an interval's ticks, in the type in which Spark adds them.
Term sum_of_ticks(Call& call) {
  const bool has_months = call.arguments[0].type.is_year_month();
  call.arguments[0] = interval_ticks(call.arguments[0]);
  return fill(fmt::format("{}CAST(sum($d$0)$w AS {})", call.name.starts_with("try_") ? "TRY_" : "",
                          has_months ? "INTEGER" : "BIGINT"),
              call, has_months ? Kind::int32 : Kind::int64);
}

Term sum_intervals(Call& call) {
  const DataType type = call.arguments[0].type;
  return interval_of_ticks(sum_of_ticks(call), type);
}

// A half goes away from zero.
Term average_intervals(Call& call) {
  const DataType type = call.arguments[0].type.is_year_month()
                            ? DataType::interval(Unit::year, Unit::month)
                            : DataType::interval(Unit::day, Unit::second);
  const Term sum = sum_of_ticks(call);
  return interval_of_ticks(fill("((2 * CAST($0 AS HUGEINT) + sign($0) * $1) // (2 * $1))",
                                {sum, fill("count($d$0)$w", call, Kind::int64)}, Kind::int64),
                           type);
}

Term sum_numbers(Call& call) {
  const DataType& type = call.arguments[0].type;
  if (is_real(type)) return fill("sum($d$0)$w", call, Kind::float64);
  const bool tries = call.name == "try_sum";
  if (is_integral(type)) {
    return fill(tries ? "TRY_CAST(sum($d$0)$w AS BIGINT)"
                      : "faro_whole_sum(CAST(sum($d$0)$w AS DECIMAL(38,0)))",
                call, Kind::int64);
  }
  const DataType result = DataType::decimal(std::min(type.precision + 10, 38), type.scale);
  return fill(fmt::format("{}CAST(sum($d$0)$w AS {})", tries ? "TRY_" : "", result.text()), call,
              result);
}

Term least_or_greatest(Call& call) {
  const Term value = call.arguments[0];
  if (!is_nested(value.type)) return fill("$f($0)$w", call, value.type);
  call.arguments.push_back(order_key(value));
  return fill("arg_$f($0, $1)$w", call, value.type);
}

Term value_at_extreme(Call& call) {
  call.arguments[1] = order_key(call.arguments[1]);
  return fill(call.name == "max_by" ? "arg_max_null($0, $1)$w" : "arg_min_null($0, $1)$w", call,
              call.arguments[0].type);
}

Term first_or_last(Call& call) {
  const std::string which = call.name.starts_with("last") ? "last" : "first";
  const DataType type = call.arguments[0].type;
  if (!call.ignore_nulls.value_or(false) && call.arguments[1].literal != "true")
    return fill(which + "($0)$w", call, type);
  if (!call.over.empty()) return fill(which + "_value($0 IGNORE NULLS)$w", call, type);
  if (which == "first") return fill("any_value($0)$w", call, type);
  call.filter =
      fill("($0 AND $1 IS NOT NULL)",
           {call.filter.value_or(boolean_literal(true)), call.arguments[0]}, Kind::boolean);
  return fill("last($0)$w", call, type);
}

// Spark leaves the order of distinct values open. Sorted, they come out alike in each run.
Term collected(Call& call) {
  const bool is_set = call.distinct || call.name == "collect_set";
  if (is_set && !is_ordered(call.arguments[0].type)) refuse_argument(call, 0, "no map");
  if (!call.over.empty() && is_set) {
    // DuckDB's DISTINCT windows take far more memory than their lists.
    const Term all = fill("list($0)$w", call, DataType::array(call.arguments[0].type));
    return fill("coalesce(list_sort(list_distinct($0), 'ASC', 'NULLS LAST'), [])", {all}, all.type);
  }
  return fill(
      fmt::format("coalesce(list_filter({}, lambda faro_each: faro_each IS NOT NULL), [])",
                  is_set ? "list_sort(list(DISTINCT $0)$w, 'ASC', 'NULLS LAST')" : "list($0)$w"),
      call, DataType::array(call.arguments[0].type));
}

Term joined_texts(Call& call) {
  if (call.arguments[0].type.kind == Kind::binary) refuse_call(call, "of BINARY");
  if (is_nested(call.arguments[0].type)) refuse_argument(call, 0, "a string");
  if (!call.arguments[1].constant) refuse_argument(call, 1, "a constant");
  call.arguments[0] = coerce(call.arguments[0], Kind::string);
  std::vector<std::string> keys;
  std::vector<std::string> labels;
  for (const SortKey& key : call.within_group) {
    if (call.distinct && key.term.sql != call.arguments[0].sql)
      refuse(fmt::format("with DISTINCT, {} can only be ordered by its own string", call.name));
    const std::string direction = fmt::format(" {} NULLS {}", key.descending ? "DESC" : "ASC",
                                              key.nulls_first ? "FIRST" : "LAST");
    keys.push_back(escaped(order_key(key.term).sql) + direction);
    labels.push_back(key.term.name + direction);
  }
  if (call.distinct && keys.empty()) keys.emplace_back("$0");
  Term term = fill(fmt::format("string_agg($d$0, coalesce($1, ''){}{})$w",
                               keys.empty() ? "" : " ORDER BY ", join(keys)),
                   call, Kind::string);
  if (!labels.empty())
    term.name = fmt::format("{} WITHIN GROUP (ORDER BY {})", fill_label("listagg($d$*)", call),
                            join(labels));
  return term;
}

// Of equally frequent values, DuckDB gives the one that it saw first.
Term most_frequent(Call& call) {
  if (call.within_group.size() + std::min<std::size_t>(call.arguments.size(), 1) != 1)
    refuse("mode needs either an argument, or WITHIN GROUP with one key");
  const bool descending = !call.within_group.empty() && call.within_group[0].descending;
  if (call.arguments.size() == 1) return fill("mode($0)$w", call, call.arguments[0].type);
  if (call.arguments.size() == 2 && call.arguments[1].literal != "true")
    refuse_call(call, "with false, for which Spark gives any of the values; pass true");
  const Term value = call.arguments.empty() ? call.within_group[0].term : call.arguments[0];
  call.arguments = {value, order_key(value)};
  Term term = fill(descending ? "mode($0 ORDER BY $1 DESC)$w" : "mode($0 ORDER BY $1 ASC)$w", call,
                   value.type);
  // Spark names it by the other direction.
  term.name =
      fmt::format("mode() WITHIN GROUP (ORDER BY {}{})", value.name, descending ? "" : " DESC");
  return term;
}

constexpr Function kAggregateRows[]{
    {.names = "count",
     .parameters = "any any...",
     .build = count_values,
     .clauses = kTakesDistinct},
    {"count_if", "boolean", "long", "count($dCASE WHEN $0 THEN 1 END)$w"},
    {.names = "sum try_sum",
     .parameters = "number",
     .build = sum_numbers,
     .clauses = kTakesDistinct},
    {.names = "sum try_sum",
     .parameters = "ym~",
     .build = sum_intervals,
     .clauses = kTakesDistinct},
    {.names = "sum try_sum",
     .parameters = "dt~",
     .build = sum_intervals,
     .clauses = kTakesDistinct},
    {"avg mean try_avg", "number", "double", "avg($d$0)$w"},
    {.names = "avg mean try_avg",
     .parameters = "ym~",
     .build = average_intervals,
     .clauses = kTakesDistinct},
    {.names = "avg mean try_avg",
     .parameters = "dt~",
     .build = average_intervals,
     .clauses = kTakesDistinct},
    {.names = "min max",
     .parameters = "ordered",
     .build = least_or_greatest,
     .clauses = kTakesDistinct},
    {.names = "min_by max_by",
     .parameters = "any ordered",
     .build = value_at_extreme,
     .clauses = kTakesDistinct},
    {.names = "first first_value last last_value any_value",
     .parameters = "any boolean~!=false",
     .build = first_or_last,
     .label = "$f($0)",
     .clauses = kTakesIgnoreNulls},
    {"bool_and every", "boolean", "boolean", "bool_and($d$0)$w"},
    {"bool_or any some", "boolean", "boolean", "bool_or($d$0)$w"},
    {"bit_and bit_or bit_xor", "integral", "$0", "$f($d$0)$w"},
    {.names = "collect_list array_agg",
     .parameters = "any",
     .build = collected,
     .label = "collect_list($d$0)",
     .clauses = kTakesDistinct},
    {.names = "collect_set", .parameters = "any", .build = collected, .clauses = kTakesDistinct},
    {.names = "listagg string_agg",
     .parameters = "any string=null",
     .build = joined_texts,
     .clauses = kTakesDistinct | kTakesWithinGroup},
    {.names = "mode",
     .parameters = "ordered? boolean~!?",
     .build = most_frequent,
     .clauses = kTakesWithinGroup},
};

}  // namespace

extern const Group kAggregates{"Aggregates", Role::aggregate, kAggregateRows};

}  // namespace faro::sql::dialect
