#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

Term compared(std::string_view sign, Term left, Term right) {
  make_comparable(left, right);
  if (sign.starts_with('<') || sign.starts_with('>')) {
    left = order_key(left);
    right = order_key(right);
  }
  return fill(fmt::format("($0 {} $1)", sign), {std::move(left), std::move(right)}, Kind::boolean);
}

Term comparison(Call& call) {
  std::string_view sign = call.name;
  if (sign == "==") sign = "=";
  if (sign == "<>") sign = "!=";
  if (sign == "<=>" || sign == "equal_null") sign = "IS NOT DISTINCT FROM";
  return compared(sign, std::move(call.arguments[0]), std::move(call.arguments[1]));
}

Term between(Call& call) {
  const auto both = [](std::span<const Term> terms) {
    return Term{fmt::format("({} AND {})", compared(">=", terms[0], terms[1]).sql,
                            compared("<=", terms[0], terms[2]).sql),
                Kind::boolean};
  };
  // Only the value is repeated.
  const Term& value = call.arguments[0];
  return value.once || value.sql.size() > kLongestRepeated ? with_variables(call.arguments, both)
                                                           : both(call.arguments);
}

Term in_list(Call& call) {
  // The names of the fields do not count, as in (a, b) IN ((1, 2)).
  for (Term& value : std::span(call.arguments).subspan(1)) {
    if (is_nested(value.type)) make_comparable(call.arguments[0], value);
  }
  if (!is_ordered(unify(call.arguments))) refuse_argument(call, 0, "a value that can be compared");
  return fill("($0 IN ($1*))", call, Kind::boolean);
}

Term case_when(Call& call) {
  std::vector<Term>& parts = call.arguments;
  const auto is_condition = [&](std::size_t i) { return i % 2 == 0 && i + 1 < parts.size(); };
  DataType type;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!is_condition(i)) type = wider_type(type, parts[i].type);
    if (is_condition(i) && parts[i].type.kind != Kind::boolean)
      refuse_argument(call, i, "a BOOLEAN");
  }
  std::string pattern = "CASE";
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!is_condition(i)) parts[i] = coerce(std::move(parts[i]), type);
    pattern += fmt::format(" {} ${}", is_condition(i) ? "WHEN" : i % 2 == 1 ? "THEN" : "ELSE", i);
  }
  Term term = fill("(" + pattern + " END)", call, type);
  term.name = fill_label(pattern + " END", call);
  return term;
}

Term null_if(Call& call) {
  if (call.arguments.size() == 1) call.arguments.push_back(number_literal("0"));
  return with_variables(call.arguments, [](std::span<const Term> terms) {
    return Term{fmt::format("(CASE WHEN {} THEN NULL ELSE {} END)",
                            compared("=", terms[0], terms[1]).sql, terms[0].sql),
                terms[0].type};
  });
}

Term extreme(Call& call) {
  // These two do not read strings as numbers.
  const auto is_string = [](const Term& term) { return term.type.kind == Kind::string; };
  const bool has_string = std::ranges::any_of(call.arguments, is_string);
  const DataType type = unify(call.arguments);
  if (!is_ordered(type) || (has_string && type.kind != Kind::string))
    refuse_argument(call, 0, "values of one type that can be compared");
  if (!is_nested(type)) return fill(call.name + "($*)", call, type);
  // DuckDB loses the type if all are constant NULLs.
  const Term key = order_key({"faro_item", type});
  return fill(
      fmt::format("CAST(list_{}(list_transform(list_filter([$*], lambda faro_item: "
                  "faro_item IS NOT NULL), lambda faro_item: "
                  "struct_pack(k := {}, v := faro_item))).v AS {})",
                  call.name == "least" ? "min" : "max", escaped(key.sql), escaped(type_sql(type))),
      call, type);
}

constexpr Function kPredicateRows[]{
    {"= ==", "ordered ordered", {}, {}, comparison, "($0 = $1)"},
    {"!= <>", "ordered ordered", {}, {}, comparison, "(NOT ($0 = $1))"},
    {"< <= > >= <=>", "ordered ordered", {}, {}, comparison, "($0 $f $1)"},
    {"equal_null", "ordered ordered", {}, {}, comparison},
    {"between", "ordered ordered ordered", {}, {}, between},
    {"in", "ordered ordered ordered...", {}, {}, in_list, "($0 IN ($1*))"},
    {"and", "boolean~ boolean~", "boolean", "($0 AND $1)", nullptr, "($0 AND $1)"},
    {"or", "boolean~ boolean~", "boolean", "($0 OR $1)", nullptr, "($0 OR $1)"},
    {"not !", "boolean", "boolean", "(NOT $0)", nullptr, "(NOT $0)"},
    {"isnull", "any", "boolean", "($0 IS NULL)", nullptr, "($0 IS NULL)"},
    {"isnotnull", "any", "boolean", "($0 IS NOT NULL)", nullptr, "($0 IS NOT NULL)"},
    {"isnan", "double", "boolean", "coalesce(isnan($0), false)"},
};

constexpr Function kConditionalRows[]{
    {"when case", "any any any...", {}, {}, case_when},
    {"if", "boolean~ T T", "$1", "(CASE WHEN $0 THEN $1 ELSE $2 END)", nullptr, "(IF($*))"},
    {"coalesce", "T T...", "$0", "coalesce($*)"},
    {"nvl ifnull", "T T", "$0", "coalesce($*)"},
    {"nvl2", "any T T", "$1", "(CASE WHEN $0 IS NOT NULL THEN $1 ELSE $2 END)"},
    {"nullif", "ordered ordered", {}, {}, null_if},
    {"nullifzero", "operand", {}, {}, null_if},
    {"zeroifnull",
     "operand",
     {},
     {},
     [](Call& call) { return call_function("nvl", {call.arguments[0], number_literal("0")}); }},
    {"nanvl", "float~ float~", "float", "(CASE WHEN isnan($0) THEN $1 ELSE $0 END)"},
    {"nanvl", "double double", "double", "(CASE WHEN isnan($0) THEN $1 ELSE $0 END)"},
    {"greatest least", "ordered ordered ordered...", {}, {}, extreme},
};

}  // namespace

Term order_key(const Term& term) {
  const auto flagged = [](const Term& part) {
    return fmt::format("struct_pack(known := {} IS NOT NULL, value := {})", part.sql,
                       order_key(part).sql);
  };
  if (term.type.kind == Kind::array) {
    const std::string element = flagged({"faro_item", term.type.children[0].type});
    return fill("list_transform($0, lambda faro_item: " + escaped(element) + ")", {term},
                term.type);
  }
  if (term.type.kind != Kind::record) return term;
  return with_variables({&term, 1}, [&](std::span<const Term> record) {
    std::vector<std::string> fields;
    for (const Field& field : term.type.children) {
      const std::size_t place = fields.size() + 1;
      const Term value{fmt::format("struct_extract_at({}, {})", record[0].sql, place), field.type};
      fields.push_back(fmt::format("f{} := {}", place, flagged(value)));
    }
    return Term{fmt::format("(CASE WHEN {} IS NOT NULL THEN struct_pack({}) END)", record[0].sql,
                            join(fields)),
                term.type};
  });
}

extern const Group kPredicates{"Comparisons and logic", Role::scalar, kPredicateRows};
extern const Group kConditionals{"Conditions", Role::scalar, kConditionalRows};

}  // namespace faro::sql::dialect
