// The functions that give rows. Each makes an ARRAY of STRUCTs, which its caller unnests.

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/nested/parts.h"
#include "functions/text/interval_text.h"

namespace faro::sql::dialect {
namespace {

// An outer generator gives a row of nulls in place of none.
Term outer_if_asked(const Call& call, const Term& rows) {
  if (!call.name.ends_with("_outer")) return rows;
  return fill("(CASE WHEN len($0) > 0 THEN $0 ELSE [NULL] END)", {rows}, rows.type);
}

Term exploded(Call& call) {
  const Term& input = call.arguments[0];
  const bool is_map = input.type.kind == Kind::map;
  if (!is_map && input.type.kind != Kind::array) refuse_argument(call, 0, "an array or a map");
  const Term list = is_map ? call_function("map_entries", {input}) : input;
  const LambdaVariable element(element_type(list));
  const LambdaVariable place(Kind::int64);
  std::vector<std::string> names;
  std::vector<Term> values;
  if (call.name.starts_with("pos")) {
    names = {"pos"};
    values = {fill("CAST($0 - 1 AS INTEGER)", {place.term()}, Kind::int32)};
  }
  if (is_map) {
    names.insert(names.end(), {"key", "value"});
    values.insert(values.end(), {struct_field(element.term(), 0), struct_field(element.term(), 1)});
  } else {
    names.emplace_back("col");
    values.push_back(element.term());
  }
  const Term row = make_struct(names, values);
  return outer_if_asked(call, fill(fmt::format("list_transform($0, lambda {}, {}: {})",
                                               element.name(), place.name(), row.sql),
                                   {list}, DataType::array(row.type)));
}

Term inlined_structs(Call& call) {
  if (element_type(call.arguments[0]).kind != Kind::record)
    refuse_argument(call, 0, "an array of structs");
  return outer_if_asked(call, call.arguments[0]);
}

std::vector<std::string> numbered_names(std::string_view stem, std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = fmt::format("{}{}", stem, i);
  return names;
}

Term stacked(Call& call) {
  if (integer_of(call.arguments[0]) < 1) refuse_argument(call, 0, "a positive number of rows");
  const auto count = static_cast<std::size_t>(integer_of(call.arguments[0]));
  std::vector<Term> values(call.arguments.begin() + 1, call.arguments.end());
  const std::size_t width = (values.size() + count - 1) / count;
  values.resize((values.size() + width - 1) / width * width, null_literal());
  std::vector<DataType> types(width);
  for (std::size_t i = 0; i < values.size(); ++i) {
    DataType& type = types[i % width];
    if (type.kind == Kind::null) type = values[i].type;
    if (values[i].type.kind != Kind::null && values[i].type != type)
      refuse_argument(call, i + 1, "another " + type.text());
  }
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = coerce(values[i], types[i % width]);
  const std::vector<std::string> names = numbered_names("col", width);
  std::vector<Term> rows;
  for (std::size_t first = 0; first < values.size(); first += width)
    rows.push_back(make_struct(names, std::span(values).subspan(first, width)));
  return fill(fmt::format("list_resize(list_value($*), {})", count), rows,
              DataType::array(rows[0].type));
}

Term json_members(Call& call) {
  if (std::ranges::any_of(call.arguments,
                          [](const Term& term) { return term.type.kind != Kind::string; }))
    refuse("[DATATYPE_MISMATCH] each argument of json_tuple must be a STRING");
  return with_variables(call.arguments, [](std::span<const Term> held) {
    std::vector<Term> members;
    for (const Term& name : held.subspan(1))
      members.push_back(fill("faro_json_member($0, $1)", {held[0], name}, Kind::string));
    const Term row = make_struct(numbered_names("c", members.size()), members);
    return fill("list_value($0)", {row}, DataType::array(row.type));
  });
}

std::int64_t duration_argument(const Call& call, std::size_t index) {
  const auto [micros, type] = parse_interval_literal({{call.arguments[index].literal.value()}});
  if (type.is_year_month()) refuse_argument(call, index, "a duration without months or years");
  return micros;
}

// The windows of time that have the value in them, from the latest.
Term time_windows(Call& call) {
  const std::int64_t length = duration_argument(call, 1);
  const std::int64_t slide = call.arguments.size() > 2 ? duration_argument(call, 2) : length;
  const std::int64_t offset = call.arguments.size() > 3 ? duration_argument(call, 3) : 0;
  if (length <= 0) refuse_argument(call, 1, "a positive duration");
  if (slide <= 0 || slide > length) refuse_argument(call, 2, "a positive part of the duration");
  if (offset <= -slide || offset >= slide) refuse_argument(call, 3, "less than the slide");
  const DataType& type = call.arguments[0].type;
  const LambdaVariable start(Kind::int64);
  const auto time_after = [&](std::int64_t micros) {
    return fill(
        fmt::format("{}($0 + {})",
                    type.kind == Kind::timestamp ? "make_timestamptz" : "make_timestamp", micros),
        {start.term()}, type);
  };
  const Term bounds = make_struct(std::vector<std::string>{"start", "end"},
                                  std::vector{time_after(0), time_after(length)});
  const Term row = make_struct(std::vector<std::string>{"window"}, {&bounds, 1});
  return fill(
      fmt::format("list_transform(range(epoch_us($0) - ((epoch_us($0) - ({0})) % {1} + {1}) "
                  "% {1}, epoch_us($0) - {2}, -{1}), lambda {3}: {4})",
                  offset, slide, length, start.name(), row.sql),
      {call.arguments[0]}, DataType::array(row.type));
}

constexpr Function kGeneratorRows[]{
    {.names = "explode explode_outer posexplode posexplode_outer",
     .parameters = "any",
     .build = exploded},
    {.names = "inline inline_outer", .parameters = "array", .build = inlined_structs},
    {.names = "stack", .parameters = "int~! any any...", .build = stacked},
    {.names = "json_tuple", .parameters = "any any any...", .build = json_members},
    {"window", "timestamp string~! string~!? string~!?", {}, {}, time_windows},
    {"window", "ntz~ string~! string~!? string~!?", {}, {}, time_windows},
};

}  // namespace

extern const Group kGenerators{"Generators", Role::generator, kGeneratorRows};

}  // namespace faro::sql::dialect
