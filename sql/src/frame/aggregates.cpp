// Aggregates and window functions.

#include <fmt/core.h>

#include <algorithm>

#include "faro/sql/functions.h"
#include "frame/casts.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

Column aggregate(const std::string& name, const Column& column, std::string pattern) {
  return function(name + "($0)", {column}, std::move(pattern), Role::aggregate);
}

Column statistic(std::string label, std::vector<Column> arguments, std::string pattern) {
  const auto choose = [pattern = std::move(pattern)](Call& call) {
    call.to_number(0);
    call.cast(0, {DataType::Kind::float64});
    return pattern;
  };
  return function(std::move(label), std::move(arguments), choose, Role::aggregate);
}

Column pick(const std::string& which, const Column& column, bool ignore_nulls) {
  detail::Formula formula =
      aggregate(which, column, which + (ignore_nulls ? "($0) FILTER ($0 IS NOT NULL)$w" : "($0)$w"))
          .formula();
  if (!ignore_nulls) return make_column(formula);
  // Over a window, DuckDB spells it otherwise.
  formula.bind = [plain = formula.bind,
                  windowed = aggregate(which, column, which + "($0 IGNORE NULLS)$w")](
                     const Binder& binder, const std::string& over) {
    return (over.empty() ? plain : windowed.formula().bind)(binder, over);
  };
  return make_column(formula);
}

Column ranking(const std::string& name, const char* type) {
  return function(name, {}, fmt::format("CAST({}()$w AS {})", name, type), Role::window);
}

Column shifted(const std::string& name, const Column& column, int offset, const Column& otherwise) {
  const auto choose = [name](Call& call) {
    call.cast(2, DataType(call.type(0)));
    return name + "($0, $1, $2)$w";
  };
  return function(name + "($0, $1, $2)", {column, lit(offset), otherwise}, choose, Role::window);
}

}  // namespace

Column count(const ColumnOrName& column) {
  if (column.formula().name == "*") return function("count(1)", {}, "count(*)$w", Role::aggregate);
  return aggregate("count", column, "count($0)$w");
}

Column detail::count_distinct_of(const ColumnList& columns) {
  const auto choose = [](Call& call) -> std::string {
    if (call.terms.size() == 1) return "count(DISTINCT $0)$w";
    std::string complete = "true";
    for (std::size_t i = 0; i < call.terms.size(); ++i)
      complete += fmt::format(" AND ${} IS NOT NULL", i);
    return fmt::format("count(DISTINCT CASE WHEN {} THEN row($*) END)$w", complete);
  };
  return function("count(DISTINCT $*)", columns, choose, Role::aggregate);
}

// DuckDB's estimate can be off by far more than the 5% that Spark promises.
Column approx_count_distinct(const ColumnOrName& column) {
  return aggregate("approx_count_distinct", column, "count(DISTINCT $0)$w");
}

Column count_if(const ColumnOrName& condition) {
  return aggregate("count_if", condition, "count(CASE WHEN $0 THEN 1 END)$w");
}

Column sum(const ColumnOrName& column) {
  const auto choose = [](Call& call) -> std::string {
    call.to_number(0);
    const DataType& type = call.type(0);
    if (type.kind == DataType::Kind::decimal)
      return fmt::format("CAST(sum($0)$w AS DECIMAL({}, {}))", std::min(type.precision + 10, 38),
                         type.scale);
    return is_integer(type) ? "CAST(sum($0)$w AS BIGINT)" : "sum($0)$w";
  };
  return function("sum($0)", {column}, choose, Role::aggregate);
}

Column avg(const ColumnOrName& column) {
  const auto choose = [](Call& call) {
    call.to_number(0);
    return "avg($0)$w";
  };
  return function("avg($0)", {column}, choose, Role::aggregate);
}

Column min(const ColumnOrName& column) { return aggregate("min", column, "min($0)$w"); }
Column max(const ColumnOrName& column) { return aggregate("max", column, "max($0)$w"); }

Column min_by(const ColumnOrName& column, const ColumnOrName& order) {
  return function("min_by($0, $1)", {column, order}, "arg_min_null($0, $1)$w", Role::aggregate);
}
Column max_by(const ColumnOrName& column, const ColumnOrName& order) {
  return function("max_by($0, $1)", {column, order}, "arg_max_null($0, $1)$w", Role::aggregate);
}

Column first(const ColumnOrName& column, bool ignore_nulls) {
  return pick("first", column, ignore_nulls);
}
Column last(const ColumnOrName& column, bool ignore_nulls) {
  return pick("last", column, ignore_nulls);
}

Column median(const ColumnOrName& column) {
  return statistic("median($0)", {column}, "median($0)$w");
}
Column percentile(const ColumnOrName& column, double fraction) {
  if (!(fraction >= 0 && fraction <= 1))
    refuse_use(fmt::format("a percentile is from 0 to 1, not {}", fraction));
  return statistic("percentile($0, $1, 1)", {column, lit(fraction)}, "quantile_cont($0, $1)$w");
}
Column stddev(const ColumnOrName& column) {
  return statistic("stddev($0)", {column}, "stddev_samp($0)$w");
}
Column stddev_pop(const ColumnOrName& column) {
  return statistic("stddev_pop($0)", {column}, "stddev_pop($0)$w");
}
Column variance(const ColumnOrName& column) {
  return statistic("variance($0)", {column}, "var_samp($0)$w");
}
Column var_pop(const ColumnOrName& column) {
  return statistic("var_pop($0)", {column}, "var_pop($0)$w");
}

Column collect_list(const ColumnOrName& column) {
  return aggregate(
      "collect_list", column,
      "coalesce(list_filter(list($0)$w, lambda faro_item: faro_item IS NOT NULL), [])");
}
Column collect_set(const ColumnOrName& column) {
  return aggregate(
      "collect_set", column,
      "coalesce(list_filter(list(DISTINCT $0)$w, lambda faro_item: faro_item IS NOT NULL), [])");
}

Column row_number() { return ranking("row_number", "INTEGER"); }
Column rank() { return ranking("rank", "INTEGER"); }
Column dense_rank() { return ranking("dense_rank", "INTEGER"); }
Column percent_rank() { return ranking("percent_rank", "DOUBLE"); }
Column cume_dist() { return ranking("cume_dist", "DOUBLE"); }
Column ntile(int buckets) {
  if (buckets < 1) refuse_use(fmt::format("ntile needs at least one bucket, not {}", buckets));
  return function("ntile", {lit(buckets)}, "CAST(ntile($0)$w AS INTEGER)", Role::window);
}
Column lag(const ColumnOrName& column, int offset, const Operand& otherwise) {
  return shifted("lag", column, offset, otherwise);
}
Column lead(const ColumnOrName& column, int offset, const Operand& otherwise) {
  return shifted("lead", column, offset, otherwise);
}

}  // namespace faro::sql
