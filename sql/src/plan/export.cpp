#include "plan/export.h"

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "plan/plan.h"

namespace faro::sql {
namespace {

// The first two scan a file twice and join on row numbers. The others tie the plan to details of
// one scan. Tasks optimize their fragments again.
constexpr std::string_view kUnwantedOptimizers =
    "late_materialization,top_n_window_elimination,compressed_materialization,row_group_pruner,"
    "type_pushdown,scalar_fn_pushdown";

std::string exported_text(Connection& connection, const std::string& query) {
  // The setting is the database's, which sessions share.
  static std::mutex turns;
  const std::lock_guard turn(turns);
  const std::string before =
      connection.texts("SELECT system.main.current_setting('disabled_optimizers')").at(0).at(0);
  const auto disable = [&](const std::string& names) {
    connection.run("SET disabled_optimizers = " + quote_text(names));
  };
  std::string text;
  std::optional<std::string> refusal;
  try {
    disable(fmt::format("{},{}", kUnwantedOptimizers, before));
  } catch (const Error& error) {
    throw DriverOnly(error.what());
  }
  try {
    text = connection.texts("EXPLAIN (SQL) " + query).at(0).at(1);
  } catch (const std::exception& error) {
    refusal = error.what();
  }
  disable(before);
  if (refusal) throw DriverOnly("DuckDB cannot export its plan: " + *refusal);
  // The exporter writes a NUL as it is, and the parser ends the string there.
  if (text.find('\0') != std::string::npos) throw DriverOnly("one of its strings has a NUL");
  return text;
}

// The exporter's aliases are unique only in their scope.
class Renamer {
 public:
  using Scope = std::map<std::string, Json*>;

  void rename(Json& tree, const Scope& scope) {
    if (has_class(tree, "COLUMN_REF")) return rename_column(tree.at("column_names"), scope);
    std::optional<Scope> inner;
    if (has_type(tree, "SELECT_NODE") && tree.contains("from_table"))
      add_tables(tree["from_table"], inner.emplace(scope));
    for (Json& part : tree) {
      if (part.is_structured()) rename(part, inner ? *inner : scope);
    }
  }

 private:
  static std::string name_in(const Json& table, const std::string& column) {
    return fmt::format("{}{}.{}", kColumnMark, text_at(table, "alias"), column);
  }

  void add_tables(Json& table, Scope& scope) {
    if (has_type(table, "JOIN")) {
      add_tables(table.at("left"), scope);
      add_tables(table.at("right"), scope);
    } else if (table.contains("column_name_alias")) {
      scope[std::string(text_at(table, "alias"))] = &table;
      table["alias"] = fmt::format("r{}", tables_++);
      for (Json& name : table["column_name_alias"]) name = name_in(table, name);
    }
  }

  static void rename_column(Json& parts, const Scope& scope) {
    const auto found = scope.find(parts.at(0));
    if (parts.size() < 2 || found == scope.end()) return;
    Json& table = *found->second;
    const Json name = name_in(table, parts[1]);
    parts.erase(0);
    parts[0] = name;
    const auto lists = [&](std::string_view key) {
      const auto list = table.find(key);
      return list != table.end() && std::find(list->begin(), list->end(), name) != list->end();
    };
    if (!lists("column_name_alias") && !lists("hidden")) table["hidden"].push_back(name);
  }

  std::size_t tables_ = 0;
};

}  // namespace

Json export_query(Connection& connection, Syntax& syntax, const std::string& query) {
  Json tree = syntax.parse(exported_text(connection, query));
  Renamer().rename(tree, {});
  return tree;
}

void check_portable(Connection& connection, const Json& tree) {
  // bitstring_agg takes its range from the statistics of its table.
  for (const char* function :
       {"nextval", "currval", "setval", "setseed", "bitstring_agg", "stats", "current_query",
        "current_query_id", "current_connection_id", "current_transaction_id", "in_search_path"}) {
    if (calls_any(tree, {function}))
      throw DriverOnly(fmt::format("it calls {}, which needs the driver's database", function));
  }
  // An exported plan does not show each collation, and a shuffle drops them from its columns.
  bool collates = any_part(tree, [](const Json& part) {
    return part.contains("collation") && !equal_ignoring_case(text_at(part, "collation"), "C");
  });
  std::string others = "SELECT '' WHERE system.main.current_setting('default_collation') <> ''";
  if (any_part(tree, [](const Json& part) { return part.contains("catalog_name"); }))
    others += " UNION ALL SELECT '' FROM system.main.duckdb_tables() WHERE sql LIKE '% COLLATE %'";
  collates = collates || !connection.texts(others).empty();
  if (collates) throw DriverOnly("it may compare texts by a collation");
}

std::string original_name(const std::string& column) { return column.substr(column.find('.') + 1); }

}  // namespace faro::sql
