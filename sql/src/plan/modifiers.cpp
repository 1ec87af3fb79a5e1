#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/detail/hex.h"
#include "plan/cutter.h"

namespace faro::sql {
namespace {

Json* modifier_of(Json& modifiers, std::string_view type) {
  for (Json& modifier : modifiers) {
    if (has_type(modifier, type)) return &modifier;
  }
  return nullptr;
}

// create_sort_key orders some others, such as intervals, otherwise than ORDER BY does.
bool sorts_by_its_key(const LogicalType& type) {
  const bool is_old_scalar = type.id() != DUCKDB_TYPE_INVALID && type.id() < DUCKDB_TYPE_ENUM;
  return (is_old_scalar && type.id() != DUCKDB_TYPE_INTERVAL) || type.id() == DUCKDB_TYPE_UUID ||
         type.id() == DUCKDB_TYPE_TIMESTAMP_TZ;
}

// Bytes that compare as the rows do, or null if there are no such.
Json sort_key(Syntax& syntax, const Json& order, const Names& names, const Columns& columns) {
  Trees arguments;
  for (const Json& term : order.at("orders")) {
    const auto name = std::ranges::find(names, column_of(term.at("expression")));
    const std::string_view nulls = text_at(term, "null_order");
    const bool descends = has_type(term, "DESCENDING");
    if (name == names.end() || !sorts_by_its_key(columns.types.at(name - names.begin())) ||
        (!descends && !has_type(term, "ASCENDING")) || !nulls.starts_with("NULLS "))
      return {};
    arguments.push_back(term["expression"]);
    arguments.push_back(
        syntax.expression(quote_text(fmt::format("{} {}", descends ? "DESC" : "ASC", nulls))));
  }
  // Without a part of varying size, a short key would be a BIGINT and not a BLOB.
  arguments.push_back(syntax.expression("''"));
  arguments.push_back(syntax.expression("'ASC NULLS FIRST'"));
  return call("create_sort_key", arguments);
}

}  // namespace

// DISTINCT, ORDER BY and LIMIT: each task does them first, and they are done again where the rows
// meet.
Spread Cutter::cut_modifiers(Json& node, const Names& names) {
  Json modifiers = node["modifiers"];
  node.erase("modifiers");
  Json* const distinct = modifier_of(modifiers, "DISTINCT_MODIFIER");
  Json* const order = modifier_of(modifiers, "ORDER_MODIFIER");
  Json* const limit = modifier_of(modifiers, "LIMIT_MODIFIER");

  // The keys become columns of a subquery, beside the SELECT's own.
  Trees items = list_at(node, "select_list");
  Names inner = fresh_names(items.size());
  const Trees outputs = columns(inner);
  const auto make_column = [&](Json& key) {
    const auto same =
        std::ranges::find_if(items, [&](const Json& item) { return same_expression(item, key); });
    const auto index = static_cast<std::size_t>(same - items.begin());
    if (same == items.end()) {
      items.push_back(key);
      inner.push_back(fresh_names(1)[0]);
    }
    key = column(inner[index]);
  };
  if (distinct != nullptr) {
    if (!distinct->contains("distinct_on_targets")) (*distinct)["distinct_on_targets"] = items;
    for (Json& key : (*distinct)["distinct_on_targets"]) make_column(key);
  }
  if (order != nullptr) {
    for (Json& term : order->at("orders")) make_column(term.at("expression"));
  }
  node["select_list"] = select(items, {})["select_list"];
  Json table = subquery(std::move(node), inner);
  Spread spread = cut_table(table, {});

  const NameSet needed(inner.begin(), inner.end());
  const auto do_first = [&](std::initializer_list<const Json*> steps) {
    Json first = select(columns(inner), std::move(table));
    for (const Json* step : steps) {
      if (step != nullptr) first["modifiers"].push_back(*step);
    }
    table = subquery(std::move(first), inner);
  };
  const Trees keys = distinct != nullptr ? list_at(*distinct, "distinct_on_targets") : Trees();
  if (distinct != nullptr && !spread.keeps_together(keys)) {
    do_first({distinct, order});
    const Sent sent = send(std::move(table), spread, needed, keys, "by their keys, for a DISTINCT");
    spread = read_groups(table, sent, keys);
  }
  if (spread.in_one_task || modifiers.size() == (distinct != nullptr ? 1 : 0)) {
    // The rows are where they must be.
  } else if (order != nullptr && modifiers.size() == 1) {
    spread = exchange_for_sort(table, spread, needed, *order);
  } else if (limit != nullptr && text_at(*limit, "limit_type") == "ROW_COUNT" &&
             limit->contains("limit")) {
    Json both{{"type", "LIMIT_MODIFIER"}, {"limit_type", "ROW_COUNT"}};
    both["limit"] =
        syntax_->expression("least(_0::HUGEINT + coalesce(_1, 0), 4611686018427387903)::BIGINT",
                            {(*limit)["limit"], limit->value("offset", integer(0))});
    do_first({distinct, order, &both});
    spread = exchange(table, spread, needed, {}, "to one task, for a LIMIT");
  } else {
    stages_->note("A sorted DISTINCT, or a LIMIT without a number of rows, ends in one task.");
    if (distinct != nullptr) do_first({distinct, order});
    spread = exchange(table, spread, needed, {}, "to one task");
  }
  node = select(outputs, std::move(table));
  node["modifiers"] = std::move(modifiers);
  return spread.renamed(outputs, names);
}

// Many rows go to ranges of their keys, so that the tasks' sorted rows follow one another.
Spread Cutter::exchange_for_sort(Json& table, const Spread& spread, const NameSet& needed,
                                 const Json& order) {
  constexpr double kSamplesPerRange = 100;
  Sent unsorted = send(std::move(table), spread, needed, {}, "to a sort");
  const Json key = sort_key(*syntax_, order, unsorted.names, unsorted.source.table->columns());
  if (is_small(unsorted) || key.is_null() || options_.partitions == 1) {
    if (key.is_null()) stages_->note("A sort by a nested or unusual type runs in one task.");
    table = read_whole(unsorted);
    return Spread::one();
  }

  const auto rows = static_cast<double>(unsorted.source.table->estimated_rows());
  const std::string share =
      fmt::format("{:e}", kSamplesPerRange * options_.partitions / (rows + 1));
  // Any start of a key will do as a bound.
  const Json sample = select(Trees(1, syntax_->expression("left(hex(_0), 512)", Trees(1, key))),
                             read_share(unsorted), syntax_->expression("random() < " + share));
  Names samples = stages_->texts(fragment(sample, Spread::anywhere()));
  std::ranges::sort(samples);
  Names bounds;
  for (std::size_t range = 1; range < options_.partitions && !samples.empty(); ++range)
    bounds.push_back(from_hex(samples[range * samples.size() / options_.partitions]).value());

  Trees items = columns(unsorted.names);
  items.push_back(key);
  Source ranges = stages_->exchange(
      fragment(select(items, read_share(unsorted)), Spread::anywhere()), Routing(std::move(bounds)),
      options_.partitions, "to ranges of their keys, for a sort");
  ranges.placed = true;
  table = read_share({std::move(ranges), unsorted.names});
  return Spread::anywhere();
}

}  // namespace faro::sql
