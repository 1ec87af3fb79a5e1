#include "functions/nested/parts.h"

#include <fmt/core.h>

#include <set>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/casts.h"

namespace faro::sql::dialect {
namespace {

thread_local int living_variables = 0;

// Bytes that are equal where the values are. As in Spark, 0.0 and -0.0 are two elements.
Term element_identity(const Term& element) {
  return fill(fmt::format("create_sort_key($0, 'ASC NULLS FIRST', {}, 'ASC NULLS FIRST')",
                          is_real(element.type) ? "if($0 = 0 AND signbit($0), '-', '')" : "''"),
              {element}, Kind::binary);
}

bool widens_a_decimal(const DataType& a, const DataType& b, const DataType& wider) {
  if (a == b || a.kind == Kind::null || b.kind == Kind::null) return false;
  if (a.kind != Kind::decimal && b.kind != Kind::decimal) return false;
  return !(is_integral(a) && b == wider) && !(is_integral(b) && a == wider);
}

bool elements_mix(const DataType& a, const DataType& b, bool exact) {
  const std::optional<DataType> wider = find_wider_type(a, b);
  if (!wider || (exact && widens_a_decimal(a, b, *wider))) return false;
  if (a.kind == Kind::null || b.kind == Kind::null) return true;
  // Here Spark makes a FLOAT of an integer and a FLOAT, and elsewhere a DOUBLE.
  if (exact && wider->kind == Kind::float64 && a != *wider && b != *wider) return false;
  for (std::size_t i = 0; i < a.children.size(); ++i) {
    if (!elements_mix(a.children[i].type, b.children[i].type, exact)) return false;
  }
  return (a.kind == Kind::string) == (b.kind == Kind::string);
}

}  // namespace

Term fill_outside(std::string_view pattern, std::span<const Term> terms, const DataType& type) {
  return with_variables(terms,
                        [&](std::span<const Term> values) { return fill(pattern, values, type); });
}

Term make_struct(std::span<const std::string> names, std::span<const Term> values) {
  if (values.empty()) refuse("faro does not support a STRUCT without fields");
  std::set<std::string> seen;
  std::vector<std::string> parts;
  Schema fields;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!seen.insert(to_lower(names[i])).second)
      refuse(fmt::format("faro does not support a STRUCT with two fields {}; name them with AS",
                         quote(names[i])));
    parts.push_back(fmt::format("{} := ${}", escaped(quote_name(names[i])), i));
    fields.push_back({names[i], values[i].type});
  }
  return fill("struct_pack(" + join(parts) + ")", values, DataType::record(std::move(fields)));
}

Term struct_field(const Term& record, std::size_t index) {
  const Field& field = record.type.children.at(index);
  return fill("struct_extract($0, " + escaped(quote_text(field.name)) + ")", {record}, field.type);
}

LambdaVariable::LambdaVariable(DataType type)
    : term_{fmt::format("faro_variable_{}", ++living_variables), std::move(type)} {}

LambdaVariable::~LambdaVariable() { --living_variables; }

Term each_element(const Term& array, const std::function<Term(const Term&)>& change) {
  const LambdaVariable element(element_type(array));
  const Term changed = change(element.term());
  Term all =
      fill(fmt::format("list_transform($0, lambda {}: {})", element.name(), escaped(changed.sql)),
           {array}, DataType::array(changed.type));
  all.once = all.once || changed.once;
  return all;
}

Term zip_arrays(std::span<const Term> arrays,
                const std::function<Term(std::span<const Term>)>& combine) {
  const LambdaVariable place(Kind::int64);
  return with_variables(arrays, [&](std::span<const Term> held) {
    std::vector<Term> elements;
    std::vector<std::string> sizes;
    for (const Term& array : held) {
      elements.push_back(
          fill("list_extract($0, $1 + 1)", {array, place.term()}, element_type(array)));
      sizes.push_back(fmt::format("len(${})", sizes.size()));
    }
    const Term combined = combine(elements);
    Term all = fill(
        fmt::format("list_transform(range(CASE WHEN {} >= 0 THEN greatest({}) END), lambda {}: {})",
                    join(sizes, " + "), join(sizes), place.name(), escaped(combined.sql)),
        held, DataType::array(combined.type));
    all.once = all.once || combined.once;
    return all;
  });
}

Term places_in(const Term& array, const Term& other) {
  return fill("faro_places_in($0, $1)",
              {each_element(array, element_identity), each_element(other, element_identity)},
              DataType::array(Kind::int64));
}

Term distinct_elements(const Term& array) {
  return with_variables({&array, 1}, [](std::span<const Term> held) {
    return fill("list_select($0, faro_first_places($1))",
                {held[0], each_element(held[0], element_identity)}, held[0].type);
  });
}

Term sorted_elements(const Term& array, bool descending, bool nulls_first) {
  const std::string order =
      fmt::format("'{}', 'NULLS {}'", descending ? "DESC" : "ASC", nulls_first ? "FIRST" : "LAST");
  if (!is_nested(element_type(array)))
    return fill("list_sort($0, " + order + ")", {array}, array.type);
  return with_variables({&array, 1}, [&](std::span<const Term> held) {
    return fill("list_select($0, list_grade_up($1, " + order + "))",
                {held[0], each_element(held[0], order_key)}, array.type);
  });
}

DataType common_element(const Call& call, const DataType& a, const DataType& b, bool exact) {
  if (!elements_mix(a, b, exact))
    refuse(fmt::format("[DATATYPE_MISMATCH] {} needs values of one type, but has {} and {}",
                       call.name, a.text(), b.text()));
  return wider_type(a, b);
}

Term interval_ticks(const Term& interval) {
  return fill(interval.type.is_year_month() ? "faro_months($0)" : "faro_micros($0)", {interval},
              Kind::int64);
}

Term interval_of_ticks(const Term& ticks, const DataType& type) {
  return fill(
      type.is_year_month() ? "to_months(CAST($0 AS INTEGER))" : "faro_day_time(CAST($0 AS BIGINT))",
      {ticks}, type);
}

}  // namespace faro::sql::dialect
