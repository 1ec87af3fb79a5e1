// The functions that take a lambda.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "functions/casts.h"
#include "functions/nested/parts.h"

namespace faro::sql::dialect {
namespace {

// What the lambda at this argument gives for these values.
Term applied(Call& call, std::size_t index, std::vector<Term> values) {
  Term& lambda = call.arguments[index];
  if (lambda.variables != values.size())
    refuse(fmt::format(
        "[INVALID_LAMBDA_FUNCTION_CALL] the lambda of {} has {} variables, and needs {}", call.name,
        lambda.variables, values.size()));
  for (Term& value : values) {
    value.name = "namedlambdavariable()";
    value.constant = false;
  }
  Term result = lambda.body(values);
  lambda.name = "lambdafunction(" + result.name;
  for (const Term& value : values) lambda.name += ", " + value.name;
  lambda.name += ")";
  return result;
}

// `function` is DuckDB's, over an array and a lambda with these variables and this body.
Term over_array(std::string_view function, const Term& array, const std::string& variables,
                const Term& body, const DataType& type) {
  Term term = fill(fmt::format("{}($0, lambda {}: {})", function, variables, escaped(body.sql)),
                   {array}, type);
  term.once = term.once || body.once;
  return term;
}

Term transformed_or_filtered(Call& call) {
  const Term& array = call.arguments[0];
  const LambdaVariable element(element_type(array));
  const LambdaVariable place(Kind::int64);
  std::vector<Term> values{element.term()};
  std::string variables = element.name();
  if (call.arguments[1].variables > 1) {
    values.push_back(fill("CAST($0 - 1 AS INTEGER)", {place.term()}, Kind::int32));
    variables += ", " + place.name();
  }
  const Term body = applied(call, 1, values);
  if (call.name == "filter")
    return over_array("list_filter", array, variables, condition(body), array.type);
  return over_array("list_transform", array, variables, body, DataType::array(body.type));
}

// An element that decides the answer scores 3, and one whose test is null 2.
Term any_or_all(Call& call) {
  const bool any = call.name == "exists";
  const Term scores = each_element(call.arguments[0], [&](const Term& element) {
    return fill(any ? "coalesce(1 + 2 * CAST($0 AS INTEGER), 2)"
                    : "coalesce(3 - 2 * CAST($0 AS INTEGER), 2)",
                {condition(applied(call, 1, {element}))}, Kind::int32);
  });
  return fill(fmt::format("list_extract([{}, NULL, {}], list_max($0 || [1]))", !any, any), {scores},
              Kind::boolean);
}

// The names of fields do not count.
bool have_one_shape(const DataType& a, const DataType& b) {
  return a == b ||
         (is_nested(a) && a.kind == b.kind &&
          std::ranges::equal(a.children, b.children, have_one_shape, &Field::type, &Field::type));
}

Term reduced(Call& call) {
  const DataType type = call.arguments[1].type;
  const LambdaVariable sum(type);
  const LambdaVariable element(element_type(call.arguments[0]));
  const Term step = applied(call, 2, {sum.term(), element.term()});
  if (!have_one_shape(step.type, type))
    refuse(fmt::format("[DATATYPE_MISMATCH] {} starts with {}, but its lambda gives {}; cast one",
                       call.name, type.text(), step.type.text()));
  const std::string reduce = fmt::format("list_reduce($0, lambda {}, {}: {}, $1)", sum.name(),
                                         element.name(), escaped(coerce(step, type).sql));
  const auto inputs = std::span(call.arguments).first(2);
  Term result;
  if (call.arguments.size() == 3) {
    result = fill(reduce, inputs, type);
  } else {
    const Term finished =
        each_element(fill("(CASE WHEN $0 IS NOT NULL THEN list_value(" + reduce + ") END)", inputs,
                          DataType::array(type)),
                     [&](const Term& value) { return applied(call, 3, {value}); });
    result = fill("list_extract($0, 1)", {finished}, element_type(finished));
  }
  result.once = result.once || step.once;
  return result;
}

Term zipped_with(Call& call) {
  return zip_arrays(std::span(call.arguments).first(2), [&](std::span<const Term> elements) {
    return applied(call, 2, {elements[0], elements[1]});
  });
}

// DuckDB sorts by no comparator, so this is a bitonic network over the positions. Each round
// compares each place with the one whose number differs by a mask. Equal elements keep their order.
Term sorted_by_comparator(Call& call) {
  const LambdaVariable order(DataType::array(Kind::int64));
  const LambdaVariable mask(Kind::int64);
  const LambdaVariable own(Kind::int64);
  const LambdaVariable place(Kind::int64);
  return with_variables(std::span(call.arguments).first(1), [&](std::span<const Term> held) {
    const Term& array = held[0];
    const std::string partner = fmt::format("(xor({} - 1, {}) + 1)", place.name(), mask.name());
    const std::string other = fmt::format("list_extract({}, {})", order.name(), partner);
    const auto element = [&](std::string_view which) {
      return fill(fmt::format("list_extract($0, {}({}, {}))", which, own.name(), other), {array},
                  element_type(array));
    };
    const Term verdict = applied(call, 1, {element("greatest"), element("least")});
    if (verdict.type.kind != Kind::int32)
      refuse("[DATATYPE_MISMATCH] the lambda of array_sort must give an INT, and gives " +
             verdict.type.text());
    // The two places of a pair would disagree, and lose an element.
    if (verdict.sql.find("random()") != std::string::npos)
      refuse_call(call, "with a random lambda; use shuffle");
    return fill(
        fmt::format("list_select($0, list_reduce(faro_sorting_masks(len($0)), lambda {0}, {1}: "
                    "list_transform({0}, lambda {2}, {3}: CASE WHEN {5} IS NULL THEN {2} "
                    "WHEN (faro_comparison({6}) < 0) = (({2} > {5}) = ({3} < {4})) THEN {2} "
                    "ELSE {5} END), generate_series(1, len($0))))",
                    order.name(), mask.name(), own.name(), place.name(), partner, other,
                    escaped(verdict.sql)),
        {array}, array.type);
  });
}

Term sorted_with_nulls_last(Call& call) {
  if (!is_ordered(call.arguments[0].type))
    refuse_argument(call, 0, "an array whose elements can be compared");
  return sorted_elements(call.arguments[0], false, false);
}

Term applied_to_entry(Call& call, const Term& entry) {
  return applied(call, 1, {struct_field(entry, 0), struct_field(entry, 1)});
}

Term filtered_map(Call& call) {
  const Term entries = call_function("map_entries", {call.arguments[0]});
  const LambdaVariable entry(element_type(entries));
  return fill("map_from_entries($0)",
              {over_array("list_filter", entries, entry.name(),
                          condition(applied_to_entry(call, entry.term())), entries.type)},
              call.arguments[0].type);
}

Term map_of_pairs(const Term& pairs) {
  const Schema& fields = element_type(pairs).children;
  if (!is_ordered(fields[0].type))
    refuse("[DATATYPE_MISMATCH] a map's key cannot be " + fields[0].type.text());
  return fill("map_from_entries($0)", {pairs}, DataType::map(fields[0].type, fields[1].type));
}

Term map_entry(const Term& key, const Term& value) {
  return make_struct(std::array<std::string, 2>{"key", "value"}, std::array{key, value});
}

Term transformed_map(Call& call) {
  return map_of_pairs(
      each_element(call_function("map_entries", {call.arguments[0]}), [&](const Term& entry) {
        const Term changed = applied_to_entry(call, entry);
        return call.name == "transform_keys" ? map_entry(changed, struct_field(entry, 1))
                                             : map_entry(struct_field(entry, 0), changed);
      }));
}

Term zipped_maps(Call& call) {
  const DataType key = wider_type(element_type(call.arguments[0]), element_type(call.arguments[1]));
  const auto maps = std::span(call.arguments).first(2);
  for (Term& map : maps) map = coerce(map, DataType::map(key, value_type(map)));
  return with_variables(maps, [&](std::span<const Term> held) {
    const auto keys_of = [](const Term& map) { return call_function("map_keys", {map}); };
    const Term keys = call_function("array_union", {keys_of(held[0]), keys_of(held[1])});
    return with_variables({&keys, 1}, [&](std::span<const Term> all) {
      std::vector<Term> arrays{all[0]};
      for (const Term& map : held) {
        arrays.push_back(fill("list_select(map_values($0), $1)",
                              {map, places_in(all[0], keys_of(map))},
                              DataType::array(value_type(map))));
      }
      return map_of_pairs(zip_arrays(arrays, [&](std::span<const Term> row) {
        return map_entry(row[0], applied(call, 2, {row.begin(), row.end()}));
      }));
    });
  });
}

// A lambda has its name only once it has been applied.
template <Term (*Build)(Call&)>
Term with_lambda_names(Call& call) {
  Term term = Build(call);
  const bool finishes_as_it_is =
      (call.name == "aggregate" || call.name == "reduce") && call.arguments.size() == 3;
  term.name = fill_label(
      finishes_as_it_is ? "$f($*, lambdafunction(namedlambdavariable(), namedlambdavariable()))"
                        : "$f($*)",
      call);
  return term;
}

constexpr Function kLambdaRows[]{
    {.names = "transform filter",
     .parameters = "array lambda",
     .build = with_lambda_names<transformed_or_filtered>},
    {.names = "exists forall",
     .parameters = "array lambda",
     .build = with_lambda_names<any_or_all>},
    {.names = "aggregate reduce",
     .parameters = "array any lambda lambda?",
     .build = with_lambda_names<reduced>},
    {.names = "zip_with",
     .parameters = "array array lambda",
     .build = with_lambda_names<zipped_with>},
    {.names = "array_sort",
     .parameters = "array",
     .build = with_lambda_names<sorted_with_nulls_last>},
    {.names = "array_sort",
     .parameters = "array lambda",
     .build = with_lambda_names<sorted_by_comparator>},
    {.names = "map_filter", .parameters = "map lambda", .build = with_lambda_names<filtered_map>},
    {.names = "transform_keys transform_values",
     .parameters = "map lambda",
     .build = with_lambda_names<transformed_map>},
    {.names = "map_zip_with",
     .parameters = "map map lambda",
     .build = with_lambda_names<zipped_maps>},
};

}  // namespace

extern const Group kLambdas{"Functions with lambdas", Role::scalar, kLambdaRows};

}  // namespace faro::sql::dialect
