// Functions of arrays, maps and structs.

#include <fmt/core.h>

#include <array>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/sql/functions.h"
#include "frame/casts.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

Column of_array(std::string label, std::vector<Column> arguments, const char* pattern) {
  return function(std::move(label), std::move(arguments), [pattern](Call& call) {
    if (call.kind(0) != DataType::Kind::array) call.refuse(0, "an array");
    return pattern;
  });
}

void need_index(Call& call) {
  if (!is_integer(call.type(1))) call.refuse(1, "an integer");
  call.cast(1, {DataType::Kind::int64});
}

// `outside` says when the index is not in the array, and `position` is DuckDB's for it.
std::string lookup(Call& call, std::string_view outside, std::string_view position) {
  if (call.kind(0) == DataType::Kind::map) return "map_extract_value($0, $1)";
  if (call.kind(0) != DataType::Kind::array) call.refuse(0, "an array or a map");
  need_index(call);
  return fmt::format(
      "(CASE WHEN $0 IS NOT NULL AND ({}) THEN error({} || $1 || ' is outside an array of ' || "
      "len($0) || "
      "' elements; get gives a null') ELSE list_extract($0, {}) END)",
      outside, escaped(quote_text(quote_if_needed(call.name) + ": the index ")), position);
}

Column generator(const char* name, const Column& column, bool outer, bool positions) {
  const auto bind = [=](const Binder& binder, const std::string&) {
    Call call{binder, {binder.bind(column)}, name};
    const bool is_map = call.kind(0) == DataType::Kind::map;
    if (!is_map && call.kind(0) != DataType::Kind::array) call.refuse(0, "an array or a map");
    std::vector<Term> terms;
    const auto add = [&](const char* column_name, const std::string& list) {
      Term term =
          fill(outer ? fmt::format("if(len({0}) > 0, {0}, [NULL])", list) : list, call.terms);
      term.sql = fmt::format("unnest({})", term.sql);
      term.name = column_name;
      term.generator = true;
      terms.push_back(std::move(term));
    };
    if (positions)
      add("pos", fmt::format("CAST(range(len({})) AS INTEGER[])", is_map ? "map_keys($0)" : "$0"));
    if (is_map) add("key", "map_keys($0)");
    add(is_map ? "value" : "col", is_map ? "map_values($0)" : "$0");
    return terms;
  };
  return make_column({bind}, {&column, 1});
}

}  // namespace

Column Column::get_item(const Operand& key) const {
  const Column item = function("$0[$1]", {*this, key}, [](Call& call) {
    return lookup(call, "$1 < 0 OR $1 >= len($0)", "$1 + 1");
  });
  const auto bind = [whole = *this, key, item](const Binder& binder, const std::string&) {
    Term record = binder.bind(whole);
    const Term name = binder.bind(key);
    if (binder.type_of(record).kind != DataType::Kind::record || !name.literal)
      return std::vector{binder.bind(item)};
    return std::vector{binder.bind(whole.get_field(name.name))};
  };
  // It binds its array twice, which counts towards the size.
  return make_column({bind}, std::vector<Column>{*this, item});
}

Column element_at(const ColumnOrName& column, const Operand& key) {
  return function("element_at($0, $1)", {column, key},
                  [](Call& call) { return lookup(call, "$1 = 0 OR abs($1) > len($0)", "$1"); });
}

Column get(const ColumnOrName& column, const Operand& index) {
  return function("get($0, $1)", {column, index}, [](Call& call) {
    if (call.kind(0) != DataType::Kind::array) call.refuse(0, "an array");
    need_index(call);
    return "list_extract($0, CASE WHEN $1 >= 0 THEN $1 + 1 END)";
  });
}

Column detail::array_of(const ColumnList& columns) {
  return function("array", columns, [](Call& call) {
    call.unify();
    return "list_value($*)";
  });
}

Column detail::map_of(const ColumnList& columns) {
  return function("map", columns, [](Call& call) {
    if (call.terms.size() % 2 != 0) refuse_use("create_map needs a value for each key");
    std::array<std::vector<std::string>, 2> lists;
    for (std::size_t i = 0; i < call.terms.size(); ++i)
      lists[i % 2].push_back(fmt::format("${}", i));
    call.unify(0, 2);
    call.unify(1, 2);
    return fmt::format("map([{}], [{}])", join(lists[0]), join(lists[1]));
  });
}

Column detail::fields_of(const ColumnList& columns) {
  return function("struct", columns, [](Call& call) {
    std::vector<std::string> fields;
    fields.reserve(call.terms.size());
    for (const Term& term : call.terms)
      fields.push_back(fmt::format("{} := ${}", escaped(quote_name(term.name)), fields.size()));
    return fmt::format("struct_pack({})", join(fields));
  });
}

Column size(const ColumnOrName& column) {
  return function("size($0)", {column}, [](Call& call) {
    if (call.kind(0) == DataType::Kind::map) return "CAST(cardinality($0) AS INTEGER)";
    if (call.kind(0) != DataType::Kind::array) call.refuse(0, "an array or a map");
    return "CAST(len($0) AS INTEGER)";
  });
}

Column array_contains(const ColumnOrName& column, const Operand& value) {
  return of_array("array_contains($0, $1)", {column, value},
                  "(list_contains($0, $1) OR CASE WHEN list_count($0) = len($0) THEN false END)");
}

Column array_distinct(const ColumnOrName& column) {
  return of_array("array_distinct($0)", {column},
                  "list_extract(list_transform([$0], lambda faro_list: list_filter(faro_list, "
                  "lambda faro_item, faro_at: list_position(faro_list, faro_item) = faro_at)), 1)");
}

Column sort_array(const ColumnOrName& column, bool ascending) {
  return of_array(
      "sort_array($0, $1)", {column, lit(ascending)},
      ascending ? "list_sort($0, 'ASC', 'NULLS FIRST')" : "list_sort($0, 'DESC', 'NULLS LAST')");
}

Column map_keys(const ColumnOrName& column) {
  return function("map_keys($0)", {column}, "map_keys($0)");
}
Column map_values(const ColumnOrName& column) {
  return function("map_values($0)", {column}, "map_values($0)");
}

Column explode(const ColumnOrName& column) { return generator("explode", column, false, false); }
Column explode_outer(const ColumnOrName& column) {
  return generator("explode_outer", column, true, false);
}
Column posexplode(const ColumnOrName& column) {
  return generator("posexplode", column, false, true);
}

}  // namespace faro::sql
