// The functions of columns. Each is a call of the table in functions/.

#include "faro/sql/functions.h"

#include "faro/base/text.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

// A function applies its lambda while it is bound, so the binder is still there.
Column lambda_of(std::size_t variables, std::function<Column(const std::vector<Column>&)> body) {
  return make_column(
      {[variables, body = std::move(body)](const Binder& binder, const std::string&) {
        const auto bind_body = [body, &binder](std::span<const Term> values) {
          std::vector<Column> columns;
          for (const Term& value : values) columns.push_back(constant_column(value));
          return binder.bind(body(columns));
        };
        return std::vector{
            Term{.sql = "", .name = "lambdafunction()", .body = bind_body, .variables = variables}};
      }});
}

}  // namespace

Column detail::call_of(const std::string& name, const ColumnList& columns) {
  const std::string lowered = to_lower(name);
  if (lowered == "count" && columns.size() == 1) return count(columns[0]);
  return function(lowered, columns);
}

Column lambda(std::function<Column(const Column&)> body) {
  return lambda_of(1, [body = std::move(body)](const auto& all) { return body(all[0]); });
}
Column lambda(std::function<Column(const Column&, const Column&)> body) {
  return lambda_of(2, [body = std::move(body)](const auto& all) { return body(all[0], all[1]); });
}
Column lambda(std::function<Column(const Column&, const Column&, const Column&)> body) {
  return lambda_of(
      3, [body = std::move(body)](const auto& all) { return body(all[0], all[1], all[2]); });
}

Column count(const ColumnOrName& column) {
  return function("count", {column.formula().name == "*" ? ColumnOrName(lit(1)) : column});
}
Column detail::count_distinct_of(const ColumnList& columns) {
  return called({.name = "count", .arguments = {}, .distinct = true}, columns);
}
Column approx_count_distinct(const ColumnOrName& column) {
  return function("approx_count_distinct", {column});
}
Column count_if(const ColumnOrName& condition) { return function("count_if", {condition}); }
Column sum(const ColumnOrName& column) { return function("sum", {column}); }
Column avg(const ColumnOrName& column) { return function("avg", {column}); }
Column min(const ColumnOrName& column) { return function("min", {column}); }
Column max(const ColumnOrName& column) { return function("max", {column}); }
Column min_by(const ColumnOrName& column, const ColumnOrName& order) {
  return function("min_by", {column, order});
}
Column max_by(const ColumnOrName& column, const ColumnOrName& order) {
  return function("max_by", {column, order});
}
Column first(const ColumnOrName& column, bool ignore_nulls) {
  return function("first", {column, lit(ignore_nulls)});
}
Column last(const ColumnOrName& column, bool ignore_nulls) {
  return function("last", {column, lit(ignore_nulls)});
}
Column median(const ColumnOrName& column) { return function("median", {column}); }
Column percentile(const ColumnOrName& column, double fraction) {
  return function("percentile", {column, lit(fraction)});
}
Column stddev(const ColumnOrName& column) { return function("stddev", {column}); }
Column stddev_pop(const ColumnOrName& column) { return function("stddev_pop", {column}); }
Column variance(const ColumnOrName& column) { return function("variance", {column}); }
Column var_pop(const ColumnOrName& column) { return function("var_pop", {column}); }
Column collect_list(const ColumnOrName& column) { return function("collect_list", {column}); }
Column collect_set(const ColumnOrName& column) { return function("collect_set", {column}); }

Column row_number() { return function("row_number", {}); }
Column rank() { return function("rank", {}); }
Column dense_rank() { return function("dense_rank", {}); }
Column percent_rank() { return function("percent_rank", {}); }
Column cume_dist() { return function("cume_dist", {}); }
Column ntile(int buckets) { return function("ntile", {lit(buckets)}); }
Column lag(const ColumnOrName& column, int offset, const Operand& otherwise) {
  return function("lag", {column, lit(offset), otherwise});
}
Column lead(const ColumnOrName& column, int offset, const Operand& otherwise) {
  return function("lead", {column, lit(offset), otherwise});
}

Column abs(const ColumnOrName& column) { return function("abs", {column}); }
Column ceil(const ColumnOrName& column) { return function("ceil", {column}); }
Column floor(const ColumnOrName& column) { return function("floor", {column}); }
Column round(const ColumnOrName& column, int scale) {
  return function("round", {column, lit(scale)});
}
Column sqrt(const ColumnOrName& column) { return function("sqrt", {column}); }
Column exp(const ColumnOrName& column) { return function("exp", {column}); }
Column log(const ColumnOrName& column) { return function("ln", {column}); }
Column log10(const ColumnOrName& column) { return function("log10", {column}); }
Column pow(const ColumnOrName& base, const Operand& exponent) {
  return function("power", {base, exponent});
}
Column rand() { return function("rand", {}); }

Column length(const ColumnOrName& column) { return function("length", {column}); }
Column lower(const ColumnOrName& column) { return function("lower", {column}); }
Column upper(const ColumnOrName& column) { return function("upper", {column}); }
Column trim(const ColumnOrName& column) { return function("trim", {column}); }
Column ltrim(const ColumnOrName& column) { return function("ltrim", {column}); }
Column rtrim(const ColumnOrName& column) { return function("rtrim", {column}); }
Column lpad(const ColumnOrName& column, int length, const std::string& pad) {
  return function("lpad", {column, lit(length), lit(pad)});
}
Column rpad(const ColumnOrName& column, int length, const std::string& pad) {
  return function("rpad", {column, lit(length), lit(pad)});
}
Column substring(const ColumnOrName& column, const Operand& position, const Operand& length) {
  return function("substring", {column, position, length});
}
Column instr(const ColumnOrName& column, const Operand& text) {
  return function("instr", {column, text});
}
Column replace(const ColumnOrName& column, const Operand& text, const Operand& replacement) {
  return function("replace", {column, text, replacement});
}
Column split(const ColumnOrName& column, const std::string& regex) {
  return function("split", {column, lit(regex)});
}
Column regexp_extract(const ColumnOrName& column, const std::string& regex, int group) {
  return function("regexp_extract", {column, lit(regex), lit(group)});
}
Column regexp_replace(const ColumnOrName& column, const std::string& regex,
                      const std::string& replacement) {
  return function("regexp_replace", {column, lit(regex), lit(replacement)});
}
Column md5(const ColumnOrName& column) { return function("md5", {column}); }

Column current_date() { return function("current_date", {}); }
Column current_timestamp() { return function("current_timestamp", {}); }
Column to_date(const ColumnOrName& column) { return function("to_date", {column}); }
Column to_date(const ColumnOrName& column, const std::string& pattern) {
  return function("to_date", {column, lit(pattern)});
}
Column to_timestamp(const ColumnOrName& column) { return function("to_timestamp", {column}); }
Column to_timestamp(const ColumnOrName& column, const std::string& pattern) {
  return function("to_timestamp", {column, lit(pattern)});
}
Column date_format(const ColumnOrName& column, const std::string& pattern) {
  return function("date_format", {column, lit(pattern)});
}
Column unix_timestamp(const ColumnOrName& column) { return function("unix_timestamp", {column}); }
Column timestamp_seconds(const ColumnOrName& column) {
  return function("timestamp_seconds", {column});
}
Column year(const ColumnOrName& column) { return function("year", {column}); }
Column quarter(const ColumnOrName& column) { return function("quarter", {column}); }
Column month(const ColumnOrName& column) { return function("month", {column}); }
Column weekofyear(const ColumnOrName& column) { return function("weekofyear", {column}); }
Column dayofyear(const ColumnOrName& column) { return function("dayofyear", {column}); }
Column dayofmonth(const ColumnOrName& column) { return function("dayofmonth", {column}); }
Column dayofweek(const ColumnOrName& column) { return function("dayofweek", {column}); }
Column hour(const ColumnOrName& column) { return function("hour", {column}); }
Column minute(const ColumnOrName& column) { return function("minute", {column}); }
Column second(const ColumnOrName& column) { return function("second", {column}); }
Column date_add(const ColumnOrName& column, const Operand& days) {
  return function("date_add", {column, days});
}
Column date_sub(const ColumnOrName& column, const Operand& days) {
  return function("date_sub", {column, days});
}
Column add_months(const ColumnOrName& column, const Operand& months) {
  return function("add_months", {column, months});
}
Column datediff(const ColumnOrName& end, const ColumnOrName& start) {
  return function("datediff", {end, start});
}
Column date_trunc(const std::string& unit, const ColumnOrName& column) {
  return function("date_trunc", {lit(unit), column});
}

Column size(const ColumnOrName& column) { return function("size", {column}); }
Column element_at(const ColumnOrName& column, const Operand& key) {
  return function("element_at", {column, key});
}
Column get(const ColumnOrName& column, const Operand& index) {
  return function("get", {column, index});
}
Column array_contains(const ColumnOrName& column, const Operand& value) {
  return function("array_contains", {column, value});
}
Column array_distinct(const ColumnOrName& column) { return function("array_distinct", {column}); }
Column sort_array(const ColumnOrName& column, bool ascending) {
  return function("sort_array", {column, lit(ascending)});
}
Column map_keys(const ColumnOrName& column) { return function("map_keys", {column}); }
Column map_values(const ColumnOrName& column) { return function("map_values", {column}); }
Column explode(const ColumnOrName& column) { return function("explode", {column}); }
Column explode_outer(const ColumnOrName& column) { return function("explode_outer", {column}); }
Column posexplode(const ColumnOrName& column) { return function("posexplode", {column}); }

}  // namespace faro::sql
