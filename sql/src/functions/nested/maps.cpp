// The functions of maps and structs, and those that take a part of something nested.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/nested/parts.h"

namespace faro::sql::dialect {
namespace {

// DuckDB refuses a null key, a repeated one and arrays of two sizes, as Spark does.
Term map_of_arrays(Call& call) {
  const DataType& key = element_type(call.arguments[0]);
  if (!is_ordered(key))
    refuse(fmt::format("[DATATYPE_MISMATCH] a map's key cannot be {}", key.text()));
  return fill("map($0, $1)", call, DataType::map(key, element_type(call.arguments[1])));
}

Term new_map(Call& call) {
  if (call.arguments.size() % 2 != 0) refuse("[WRONG_NUM_ARGS] map needs a value for each key");
  std::array<std::vector<Term>, 2> sides;
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    sides[i % 2].push_back(std::move(call.arguments[i]));
  call.arguments = {call_function("array", sides[0]), call_function("array", sides[1])};
  return map_of_arrays(call);
}

Term map_of_entries(Call& call) {
  const DataType& entry = element_type(call.arguments[0]);
  if (entry.kind != Kind::record || entry.children.size() != 2 ||
      !is_ordered(entry.children[0].type))
    refuse_argument(call, 0, "an array of structs, each with a key and a value");
  return fill("map_from_entries(CASE WHEN list_count($0) = len($0) THEN $0 END)", call,
              DataType::map(entry.children[0].type, entry.children[1].type));
}

Term map_parts(Call& call) {
  const Term& map = call.arguments[0];
  const DataType part = call.name == "map_keys"     ? element_type(map)
                        : call.name == "map_values" ? value_type(map)
                                                    : DataType::record(map.type.children);
  return fill("$f($0)", call, DataType::array(part));
}

Term concatenated_maps(Call& call) {
  if (call.arguments.empty())
    return coerce(call_function("map", {}), DataType::map(Kind::string, Kind::string));
  const DataType type = unify(call.arguments);
  std::string pattern = "map_from_entries(map_entries($0)";
  for (std::size_t i = 1; i < call.arguments.size(); ++i)
    pattern += fmt::format(" || map_entries(${})", i);
  return fill(pattern + ")", call, type);
}

Term has_key(Call& call) {
  return call_function("array_contains",
                       {call_function("map_keys", {call.arguments[0]}), call.arguments[1]});
}

Term map_of_text(Call& call) {
  return with_variables(call.arguments, [](std::span<const Term> held) {
    const Term entries =
        each_element(call_function("split", {held[0], held[1]}), [&](const Term& entry) {
          return call_function("split", {entry, held[2], number_literal("2")});
        });
    return fill(
        "map_from_entries(CASE WHEN $1 IS NOT NULL THEN list_transform($0, lambda faro_each: "
        "struct_pack(k := list_extract(faro_each, 1), v := list_extract(faro_each, 2))) END)",
        {entries, held[2]}, DataType::map(Kind::string, Kind::string));
  });
}

Term new_struct(Call& call) {
  std::vector<std::string> names;
  names.reserve(call.arguments.size());
  for (const Term& value : call.arguments)
    names.push_back(value.field.empty() ? fmt::format("col{}", names.size() + 1) : value.field);
  return make_struct(names, call.arguments);
}

Term new_named_struct(Call& call) {
  if (call.arguments.size() % 2 != 0)
    refuse("[WRONG_NUM_ARGS] named_struct needs a value for each name");
  std::vector<std::string> names;
  std::vector<Term> values;
  for (std::size_t i = 0; i < call.arguments.size(); i += 2) {
    const Term& name = call.arguments[i];
    if (name.type.kind != Kind::string || !name.literal)
      refuse_argument(call, i, "a string literal");
    names.push_back(*name.literal);
    values.push_back(call.arguments[i + 1]);
  }
  return make_struct(names, values);
}

Term value_of_key(const Term& map, const Term& key) {
  const std::optional<Term> fitting = implicit_cast(key, element_type(map));
  if (!fitting)
    refuse(fmt::format("[DATATYPE_MISMATCH] {} is {}, whose keys are not {}", quote(map.name),
                       map.type.text(), key.type.text()));
  return fill("map_extract_value($0, $1)", {map, *fitting}, value_type(map));
}

Term subscript(Call& call) {
  const Term& whole = call.arguments[0];
  const Term& key = call.arguments[1];
  if (whole.type.kind == Kind::map) return value_of_key(whole, key);
  if (key.type.kind == Kind::string && key.literal) return field_of(whole, *key.literal);
  if (whole.type.kind != Kind::array) refuse_argument(call, 0, "an array or a map");
  if (!is_integral(key.type) && key.type.kind != Kind::null) refuse_argument(call, 1, "an integer");
  return fill("list_extract($0, faro_array_index($1, len($0)))", call, element_type(whole));
}

Term element_or_null(Call& call) {
  return fill("list_extract($0, CASE WHEN $1 >= 0 THEN CAST($1 AS BIGINT) + 1 END)", call,
              element_type(call.arguments[0]));
}

Term element_from_one(Call& call) {
  const Term& index = call.arguments[1];
  if (index.type.kind == Kind::int64) refuse_argument(call, 1, "an INT");
  return fill(call.name == "element_at" ? "list_extract($0, faro_element_index($1, len($0)))"
                                        : "list_extract($0, faro_nonzero_index($1, len($0)))",
              call, element_type(call.arguments[0]));
}

Term element_of_map(Call& call) {
  const Term& map = call.arguments[0];
  const DataType key = common_element(call, element_type(map), call.arguments[1].type, true);
  return value_of_key(coerce(map, DataType::map(key, value_type(map))), call.arguments[1]);
}

constexpr Function kMapRows[]{
    {.names = "map", .parameters = "any...", .build = new_map},
    {.names = "map_from_arrays", .parameters = "array array", .build = map_of_arrays},
    {.names = "map_from_entries", .parameters = "array", .build = map_of_entries},
    {.names = "map_keys map_values map_entries", .parameters = "map", .build = map_parts},
    {.names = "map_concat", .parameters = "map...", .build = concatenated_maps},
    {.names = "map_contains_key", .parameters = "map any", .build = has_key},
    {.names = "str_to_map", .parameters = "string~ string~=',' string~=':'", .build = map_of_text},
    {"size cardinality", "map", "int", "cardinality($0)"},
    {.names = "struct", .parameters = "any...", .build = new_struct},
    {.names = "named_struct", .parameters = "any...", .build = new_named_struct},
    {.names = "[]", .parameters = "any any", .build = subscript, .label = "$0[$1]"},
    {.names = "get", .parameters = "array int", .build = element_or_null},
    {.names = "element_at try_element_at",
     .parameters = "array integral",
     .build = element_from_one},
    {.names = "element_at try_element_at", .parameters = "map any", .build = element_of_map},
};

// In any letter case.
Term field_named(const Term& record, std::string_view name, const Term& whole) {
  const Schema& fields = record.type.children;
  const auto found = std::ranges::find_if(
      fields, [&](const Field& field) { return equal_ignoring_case(field.name, name); });
  if (found == fields.end())
    refuse(fmt::format("[FIELD_NOT_FOUND] {} has no field {}; it is {}", quote(whole.name),
                       quote(name), whole.type.text()));
  return struct_field(record, static_cast<std::size_t>(found - fields.begin()));
}

}  // namespace

extern const Group kMaps{"Maps and structs", Role::scalar, kMapRows};

Term field_of(const Term& term, std::string_view name) {
  Term part;
  if (term.type.kind == Kind::map) {
    part = value_of_key(term, string_literal(name));
  } else if (term.type.kind == Kind::record) {
    part = field_named(term, name, term);
  } else if (term.type.kind == Kind::array && element_type(term).kind == Kind::record) {
    part = each_element(term, [&](const Term& record) { return field_named(record, name, term); });
  } else {
    refuse(fmt::format("[INVALID_EXTRACT_BASE_FIELD_TYPE] {} is {}, which has no field {}",
                       quote(term.name), term.type.text(), quote(name)));
  }
  // As in translate_call, a constant that is NULL would lose its type.
  if (term.constant) part.sql = fmt::format("CAST({} AS {})", part.sql, type_sql(part.type));
  part.name = term.type.kind == Kind::map ? fmt::format("{}[{}]", term.name, name)
                                          : fmt::format("{}.{}", term.name, name);
  part.field = name;
  return part;
}

}  // namespace faro::sql::dialect
