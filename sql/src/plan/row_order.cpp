#include "plan/row_order.h"

#include <algorithm>

namespace faro::sql {
namespace {

bool is_sort(const Json& modifier) { return has_type(modifier, "ORDER_MODIFIER"); }

bool reorders(const Json& part) {
  return has_type(part, "JOIN") || has_type(part, "SET_OPERATION_NODE") ||
         has_type(part, "DISTINCT_MODIFIER") || has_class(part, "WINDOW") ||
         part.contains("group_expressions");
}

// Rows that tie come out of a sort that spills in another order than out of one that does not.
void break_ties(Json& node) {
  Json& modifiers = node.at("modifiers");
  Json& orders = std::find_if(modifiers.begin(), modifiers.end(), is_sort)->at("orders");
  for (std::size_t position = 1; position <= width_of(node); ++position) {
    orders.push_back({{"type", "ASCENDING"},
                      {"null_order", "NULLS LAST"},
                      {"expression", integer(static_cast<std::int64_t>(position))}});
  }
}

}  // namespace

std::string in_one_order(Syntax& syntax, const Json& node, const std::string& sql) {
  // Partial aggregates cannot be sorted, and their order is lost where they are combined.
  if (any_part(node, [](const Json& part) { return part.value("export_state", false); })) return {};
  Json::json_pointer path;
  while (std::ranges::none_of(list_at(node[path], "modifiers"), is_sort)) {
    const Json& select = node[path];
    if (!select.contains("from_table") || any_part(own_parts(select), reorders) ||
        reorders(select["from_table"]))
      return "FROM (" + sql + ") ORDER BY ALL";
    if (!has_type(select["from_table"], "SUBQUERY")) return {};
    path = path / "from_table" / "subquery" / "node";
  }
  Json sorted = node;
  break_ties(sorted[path]);
  return syntax.text(sorted);
}

}  // namespace faro::sql
