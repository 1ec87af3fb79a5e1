// The functions of arrays.

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "functions/casts.h"
#include "functions/nested/parts.h"

namespace faro::sql::dialect {
namespace {

void need_ordered_elements(const Call& call) {
  if (!is_ordered(call.arguments[0].type))
    refuse_argument(call, 0, "an array whose elements can be compared");
}

// Brings the array, which is the first argument, and the last argument to one type of element.
DataType match_element(Call& call, bool exact = true) {
  Term& array = call.arguments.front();
  Term& value = call.arguments.back();
  value = coerce(value, common_element(call, element_type(array), value.type, exact));
  array = coerce(array, DataType::array(value.type));
  return array.type;
}

void match_arrays(Call& call) {
  need_ordered_elements(call);
  const DataType type = DataType::array(
      common_element(call, element_type(call.arguments[0]), element_type(call.arguments[1]), true));
  for (Term& array : call.arguments) array = coerce(array, type);
}

Term new_array(Call& call) {
  return fill("list_value($*)", call,
              DataType::array(call.arguments.empty() ? DataType() : call.arguments[0].type));
}

Term with_element(Call& call) {
  const DataType type = match_element(call);
  if (call.name == "array_append") return fill("($0 || list_value($1))", call, type);
  if (call.name == "array_prepend") return fill("(list_value($1) || $0)", call, type);
  // The place counts from 1, and may lie before the array.
  return with_variables(call.arguments, [&](std::span<const Term> held) {
    const Term place = fill("faro_insert_place($1, len($0))", held, Kind::int64);
    return fill(
        "(CASE WHEN $3 > 0 THEN list_resize($0, $3 - 1) || list_value($2) || list_slice($0, $3, "
        "-1) "
        "WHEN $3 <= 0 THEN list_resize(list_value($2), 2 - $3) || $0 END)",
        {held[0], held[1], held[2], place}, type);
  });
}

Term has_element(Call& call) {
  need_ordered_elements(call);
  if (call.arguments[1].type.kind == Kind::null) refuse_argument(call, 1, "a value with a type");
  match_element(call, false);
  return fill("(list_contains($0, $1) OR CASE WHEN list_count($0) = len($0) THEN false END)", call,
              Kind::boolean);
}

Term element_position(Call& call) {
  need_ordered_elements(call);
  match_element(call);
  return fill_as(
      "(CASE WHEN $0 IS NOT NULL AND $1 IS NOT NULL THEN coalesce(list_position($0, $1), 0) END)",
      call, Kind::int64);
}

Term without_element(Call& call) {
  need_ordered_elements(call);
  const DataType type = match_element(call);
  return fill_outside(
      "(CASE WHEN $1 IS NOT NULL THEN list_filter($0, lambda faro_each: faro_each IS DISTINCT FROM "
      "$1) END)",
      call.arguments, type);
}

Term without_repeats(Call& call) {
  need_ordered_elements(call);
  return distinct_elements(call.arguments[0]);
}

Term as_sets(Call& call) {
  match_arrays(call);
  const DataType type = call.arguments[0].type;
  if (call.name == "array_union") return distinct_elements(fill("($0 || $1)", call, type));
  return distinct_elements(with_variables(call.arguments, [&](std::span<const Term> held) {
    return fill(fmt::format("list_where($0, list_transform($1, lambda faro_each: faro_each {} 0))",
                            call.name == "array_except" ? "=" : ">"),
                {held[0], places_in(held[0], held[1])}, type);
  }));
}

Term share_an_element(Call& call) {
  match_arrays(call);
  return fill(
      "(CASE WHEN len($0) * len($1) = 0 THEN false WHEN list_has_any($0, $1) THEN true "
      "WHEN list_count($0) = len($0) AND list_count($1) = len($1) THEN false END)",
      call, Kind::boolean);
}

Term extreme_element(Call& call) {
  need_ordered_elements(call);
  const Term& array = call.arguments[0];
  const bool greatest = call.name == "array_max";
  // Of 0.0 and -0.0, Spark keeps the first.
  if (is_real(element_type(array))) {
    return fill(
        fmt::format("list_extract($0, list_position($0, list_{}($0)))", greatest ? "max" : "min"),
        call, element_type(array));
  }
  if (!is_nested(element_type(array)))
    return fill(greatest ? "list_max($0)" : "list_min($0)", call, element_type(array));
  return fill("list_extract($0, 1)", {sorted_elements(array, greatest, false)},
              element_type(array));
}

Term sorted_array(Call& call) {
  need_ordered_elements(call);
  const bool ascending = call.arguments[1].literal == "true";
  return sorted_elements(call.arguments[0], !ascending, ascending);
}

Term shuffled_array(Call& call) {
  Term term = fill("list_select($0, list_grade_up(list_transform($0, lambda faro_each: random())))",
                   call, call.arguments[0].type);
  term.once = true;
  return term;
}

Term joined_elements(Call& call) {
  const std::optional<Term> texts = implicit_cast(call.arguments[0], DataType::array(Kind::string));
  if (!texts) refuse_argument(call, 0, "an array of strings");
  call.arguments[0] = *texts;
  return fill("faro_array_join($*)", call, Kind::string);
}

Term repeated_element(Call& call) {
  return fill("repeat(list_value($0), CAST($1 AS BIGINT))", call,
              DataType::array(call.arguments[0].type));
}

Term flattened(Call& call) {
  if (element_type(call.arguments[0]).kind != Kind::array)
    refuse_argument(call, 0, "an array of arrays");
  return fill("(CASE WHEN list_count($0) = len($0) THEN flatten($0) END)", call,
              element_type(call.arguments[0]));
}

Term concatenated_arrays(Call& call) {
  const DataType type = unify(call.arguments);
  std::string pattern = "($0";
  for (std::size_t i = 1; i < call.arguments.size(); ++i) pattern += fmt::format(" || ${}", i);
  return fill(pattern + ")", call, type);
}

Term zipped_arrays(Call& call) {
  std::vector<std::string> names;
  names.reserve(call.arguments.size());
  for (const Term& array : call.arguments)
    names.push_back(array.field.empty() ? std::to_string(names.size()) : array.field);
  return zip_arrays(call.arguments,
                    [&](std::span<const Term> elements) { return make_struct(names, elements); });
}

Term integer_sequence(Call& call) {
  const DataType type = DataType::array(unify(call.arguments));
  return fill(fmt::format("CAST(generate_series($0, $1, faro_sequence_step($0, $1, {})) AS {})",
                          call.arguments.size() > 2 ? "$2" : "if($0 <= $1, 1, -1)", type_sql(type)),
              call, type);
}

// Each element is the start plus some steps, so that the 31st comes back after a short month.
Term time_sequence(Call& call) {
  const DataType type = unify(std::span(call.arguments).first(2));
  if (is_integral(type) &&
      (call.arguments.size() == 2 || call.arguments[2].type.kind == Kind::null))
    return integer_sequence(call);
  if (!is_datetime(type) || (call.arguments.size() > 2 && !call.arguments[2].type.is_interval()))
    refuse("[DATATYPE_MISMATCH] sequence takes integers, or dates or timestamps and an interval");
  if (call.arguments.size() == 2)
    call.arguments.push_back(fill("to_days(if($0 <= $1, 1, -1))", call, DataType::interval()));
  return fill_outside(
      fmt::format(
          "CAST(list_filter(list_transform(range(faro_sequence_steps(epoch_us($0), epoch_us($1), "
          "$2, {})), lambda faro_each: $0 + $2 * faro_each), lambda faro_each: faro_each BETWEEN "
          "least($0, $1) AND greatest($0, $1)) AS {}[])",
          type.kind == Kind::date, type_sql(type)),
      call.arguments, DataType::array(type));
}

constexpr Function kArrayRows[]{
    {.names = "array", .parameters = "T...", .build = new_array},
    {"size cardinality array_size", "array", "int", "len($0)"},
    {.names = "array_append array_prepend", .parameters = "array any", .build = with_element},
    {.names = "array_insert", .parameters = "array int~ any", .build = with_element},
    {.names = "array_contains", .parameters = "array any", .build = has_element},
    {.names = "array_position", .parameters = "array any", .build = element_position},
    {.names = "array_remove", .parameters = "array any", .build = without_element},
    {"array_compact", "array", "$0", "list_filter($0, lambda faro_each: faro_each IS NOT NULL)"},
    {.names = "array_distinct", .parameters = "array", .build = without_repeats},
    {.names = "array_union array_intersect array_except",
     .parameters = "array array",
     .build = as_sets},
    {.names = "arrays_overlap", .parameters = "array array", .build = share_an_element},
    {.names = "array_min array_max", .parameters = "array", .build = extreme_element},
    {.names = "sort_array", .parameters = "array boolean~!=true", .build = sorted_array},
    {.names = "shuffle", .parameters = "array", .build = shuffled_array},
    {"reverse", "array", "$0", "list_reverse($0)"},
    {"slice", "array int int", "$0",
     "list_slice(list_slice($0, faro_slice_start($1, $2, len($0)), -1), 1, $2)"},
    {.names = "array_join", .parameters = "array string~ string~?", .build = joined_elements},
    {.names = "array_repeat", .parameters = "any int", .build = repeated_element},
    {.names = "flatten", .parameters = "array", .build = flattened},
    {.names = "concat", .parameters = "array array...", .build = concatenated_arrays},
    {.names = "arrays_zip", .parameters = "array array...", .build = zipped_arrays},
    {.names = "sequence", .parameters = "integral integral integral?", .build = integer_sequence},
    {.names = "sequence", .parameters = "any any any?", .build = time_sequence},
};

}  // namespace

extern const Group kArrays{"Arrays", Role::scalar, kArrayRows};

}  // namespace faro::sql::dialect
