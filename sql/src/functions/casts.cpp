#include "functions/casts.h"

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/pattern.h"
#include "functions/text/interval_text.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {
namespace {

// Patterns for one cast of $0. An empty one means that Spark has no such cast.
class Caster {
 public:
  Caster(const DataType& from, const DataType& to, bool or_null)
      : from_(from), to_(to), or_null_(or_null) {}

  std::string pattern() const {
    if (from_.kind == Kind::null) return plain("$0");
    if (to_.kind == Kind::string) return to_string();
    if (from_.kind == Kind::string) return from_string();
    if (from_.is_interval() || to_.is_interval()) return of_interval();
    if (is_datetime(to_)) return to_datetime();
    // DuckDB would turn `-x <> 0` into `x <> 0`, which never overflows.
    if (to_.kind == Kind::boolean && is_integral(from_)) return "CAST($0 AS BOOLEAN)";
    if (to_.kind == Kind::boolean) return is_numeric(from_) ? "($0 <> 0)" : "";
    if (!is_numeric(to_)) return "";
    if (from_.kind == Kind::timestamp) {
      return is_integral(to_) ? to_number("faro_seconds($0)", Kind::int64)
                              : to_number("(epoch_us($0) / 1e6)", Kind::float64);
    }
    if (from_.kind == Kind::boolean) return to_number("CAST($0 AS TINYINT)", Kind::int8);
    // Files may have the unsigned integers of DuckDB's.
    if (from_.other_name.ends_with("INT"))
      return to_number("CAST($0 AS DECIMAL(38,0))", DataType::decimal(38, 0));
    return is_numeric(from_) ? to_number("$0", from_) : "";
  }

 private:
  std::string plain(std::string_view value) const {
    return fmt::format("CAST({} AS {})", value, escaped(type_sql(to_)));
  }
  std::string native(std::string_view name, std::string_view arguments) const {
    return fmt::format("faro_{}{}({})", or_null_ ? "try_" : "", name, arguments);
  }
  int bits() const { return 8 << (static_cast<int>(to_.kind) - static_cast<int>(Kind::int8)); }

  std::string to_string() const {
    switch (from_.kind) {
      case Kind::float32:
      case Kind::float64:
      case Kind::decimal: return "faro_number_text($0)";
      case Kind::binary: return "faro_binary_text($0)";
      case Kind::date: return "faro_date_text($0)";
      case Kind::timestamp: return "faro_timestamp_text(faro_local($0, $z))";
      case Kind::timestamp_ntz: return "faro_timestamp_text($0)";
      default:
        return from_.is_interval() ? fmt::format("faro_interval_text($0, '{}')", from_.text())
                                   : plain("$0");
    }
  }

  std::string from_string() const {
    if (is_integral(to_)) return plain(native("parse_integer", fmt::format("$0, {}", bits())));
    switch (to_.kind) {
      case Kind::boolean: return native("parse_boolean", "$0");
      case Kind::float32: return native("parse_float", "$0");
      case Kind::float64: return native("parse_double", "$0");
      case Kind::decimal:
        return plain(native("parse_decimal", fmt::format("$0, {}, {}", to_.precision, to_.scale)));
      case Kind::binary: return "encode($0)";
      case Kind::date: return native("parse_date", "$0");
      case Kind::timestamp: return native("parse_timestamp", "$0, $z, now()");
      case Kind::timestamp_ntz: return native("parse_local", "$0");
      default:
        if (to_.first_unit == Unit::none) return "";
        return native("parse_interval", fmt::format("$0, '{}'", to_.text()));
    }
  }

  std::string to_number(const std::string& value, const DataType& from) const {
    if (is_integral(to_)) {
      if (is_integral(from) && from.kind <= to_.kind) return plain(value);
      return plain(native("cut", fmt::format("{}, {}", value, bits())));
    }
    if (to_.kind == Kind::decimal) return to_decimal(value, from);
    // DuckDB rounds twice if a decimal has many digits, and refuses a double that is too large.
    if (to_.kind == Kind::float32 && !is_integral(from)) return "faro_to_float(" + value + ")";
    return from.precision > 15 ? "faro_to_double(" + value + ")" : plain(value);
  }

  std::string to_decimal(const std::string& value, const DataType& from) const {
    std::string rounded =
        plain(native("rescale", fmt::format("{}, {}, {}", value, to_.precision, to_.scale)));
    if (is_real(from)) return rounded;
    const DataType digits = as_decimal(from);
    const int whole = digits.precision - digits.scale + (digits.scale > to_.scale ? 1 : 0);
    if (whole <= to_.precision - to_.scale) return plain(value);
    // DuckDB's own cast is faster, but its error is not Spark's.
    if (or_null_) return "TRY_" + plain(value);
    return fmt::format("(CASE WHEN TRY_{0} IS NULL THEN {1} ELSE {0} END)", plain(value), rounded);
  }

  std::string to_datetime() const {
    if (from_.kind == Kind::timestamp) return plain("faro_local($0, $z)");
    if (is_datetime(from_))
      return to_.kind == Kind::timestamp ? "faro_instant(CAST($0 AS TIMESTAMP), $z)" : plain("$0");
    if (from_.other_name.starts_with("TIMESTAMP_"))
      return to_.kind == Kind::timestamp_ntz ? plain("$0") : "";
    return is_numeric(from_) && to_.kind == Kind::timestamp ? native("from_seconds", "$0") : "";
  }

  std::string of_interval() const {
    const DataType& interval = to_.is_interval() ? to_ : from_;
    if (interval.first_unit == Unit::none) return "";
    const std::int64_t unit = size_of(interval.last_unit);
    const std::string_view value = interval.is_year_month() ? "faro_months($0)" : "faro_micros($0)";
    if (is_integral(to_)) return to_number(fmt::format("({} // {})", value, unit), Kind::int64);
    if (is_integral(from_))
      return native("count_units", fmt::format("$0, {}, {}", unit, to_.is_year_month()));
    if (!from_.is_interval() || !can_assign(from_, to_)) return "";
    if (from_.last_unit <= to_.last_unit) return "$0";
    return fmt::format("faro_count_units({} // {}, {}, {})", value, unit, unit,
                       to_.is_year_month());
  }

  const DataType& from_;
  const DataType& to_;
  bool or_null_;
};

Term convert(const Term& term, const DataType& to, bool or_null);

// Each element of a list, cast. A term's own SQL never stands in the lambda, so its name is free.
std::string each_cast(std::string_view list, const DataType& from, const DataType& to,
                      bool or_null) {
  if (from == to) return std::string(list);
  return fmt::format("list_transform({}, lambda faro_item: {})", list,
                     escaped(convert({"faro_item", from}, to, or_null).sql));
}

Term field_at(const Term& record, std::size_t index) {
  return fill(fmt::format("struct_extract_at($0, {})", index + 1), {record},
              record.type.children[index].type);
}

std::string text_or_null(const Term& term) {
  return "coalesce(" + convert(term, Kind::string, false).sql + ", 'null')";
}

Term nested_text(const Term& term) {
  const Schema& children = term.type.children;
  const auto joined = [&](std::string_view list, const std::string& item, std::string_view marks) {
    return fill(fmt::format("('{}' || faro_join(list_transform({}, lambda faro_item: {})) || '{}')",
                            marks[0], list, escaped(item), marks[1]),
                {term}, Kind::string);
  };
  if (term.type.kind == Kind::array)
    return joined("$0", text_or_null({"faro_item", children[0].type}), "[]");
  if (term.type.kind == Kind::map) {
    const Term entry{"faro_item", DataType::record(children)};
    return joined(
        "map_entries($0)",
        text_or_null(field_at(entry, 0)) + " || ' -> ' || " + text_or_null(field_at(entry, 1)),
        "{}");
  }
  return with_variables({&term, 1}, [&](std::span<const Term> record) {
    std::vector<std::string> fields;
    fields.reserve(children.size());
    for (std::size_t i = 0; i < children.size(); ++i)
      fields.push_back(text_or_null(field_at(record[0], i)));
    return Term{fmt::format("(CASE WHEN {} IS NOT NULL THEN concat('{{', {}, '}}') END)",
                            record[0].sql, join(fields, ", ', ', ")),
                Kind::string};
  });
}

// Spark casts structs by position, and DuckDB by name.
Term nested_cast(const Term& term, const DataType& to, bool or_null) {
  const Schema& from = term.type.children;
  if (to.kind == Kind::array)
    return fill(each_cast("$0", from[0].type, to.children[0].type, or_null), {term}, to);
  if (to.kind == Kind::map) {
    return fill(
        fmt::format("map({}, {})",
                    each_cast("map_keys($0)", from[0].type, to.children[0].type, false),
                    each_cast("map_values($0)", from[1].type, to.children[1].type, or_null)),
        {term}, to);
  }
  return with_variables({&term, 1}, [&](std::span<const Term> record) {
    std::vector<std::string> fields;
    fields.reserve(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) {
      fields.push_back(quote_name(to.children[i].name) +
                       " := " + convert(field_at(record[0], i), to.children[i].type, or_null).sql);
    }
    return Term{fmt::format("(CASE WHEN {} IS NOT NULL THEN struct_pack({}) END)", record[0].sql,
                            join(fields)),
                to};
  });
}

Term convert(const Term& term, const DataType& to, bool or_null) {
  const DataType& from = term.type;
  if (from == to) return term;
  if (is_nested(from) && to.kind == Kind::string) return nested_text(term);
  if (is_nested(from) && from.kind == to.kind && from.children.size() == to.children.size())
    return nested_cast(term, to, or_null);
  const std::string pattern = is_nested(from) ? "" : Caster(from, to, or_null).pattern();
  if (pattern.empty())
    refuse(fmt::format("[DATATYPE_MISMATCH] {} cannot be cast to {}", from.text(), to.text()));
  return fill(pattern, {term}, to);
}

// In the session's zone. Empty for any other word.
std::string_view special_time(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (word == "epoch") return "TIMESTAMP '1970-01-01'";
  if (word == "now") return "faro_local(now(), $z)";
  if (word == "today") return "CAST(CAST(faro_local(now(), $z) AS DATE) AS TIMESTAMP)";
  if (word == "tomorrow") return "CAST(CAST(faro_local(now(), $z) AS DATE) + 1 AS TIMESTAMP)";
  if (word == "yesterday") return "CAST(CAST(faro_local(now(), $z) AS DATE) - 1 AS TIMESTAMP)";
  return "";
}

Term special_cast(const Term& term, const DataType& to) {
  const std::string word = to_lower(trim(*term.literal));
  if (to.kind == Kind::timestamp && (word == "epoch" || word == "now"))
    return {word == "now" ? "now()" : "make_timestamptz(0)", to};
  return convert(fill(special_time(word), {term}, Kind::timestamp_ntz), to, false);
}

}  // namespace

bool is_special_day(std::string_view text) { return !special_time(text).empty(); }

Term cast(Term term, const DataType& to, bool or_null) {
  const bool is_special = is_datetime(to) && term.literal && is_special_day(*term.literal);
  Term result = is_special ? special_cast(term, to) : convert(term, to, or_null);
  result.name = is_nested(to)
                    ? std::move(term.name)
                    : fmt::format("{}CAST({} AS {})", or_null ? "TRY_" : "", term.name, to.text());
  result.literal.reset();
  result.constant = term.constant;
  result.once = term.once;
  return result;
}

}  // namespace faro::sql::dialect
