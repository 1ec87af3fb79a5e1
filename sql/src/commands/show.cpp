// SHOW, but for SHOW CREATE TABLE.

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "commands/answers.h"
#include "commands/clauses.h"
#include "commands/commands.h"
#include "commands/metadata.h"
#include "faro/base/text.h"
#include "functions/table.h"

namespace faro::sql {
namespace {

using dialect::Tokens;

/// Spark's patterns of names, such as 'sales*|stock'.
class NamePattern {
 public:
  explicit NamePattern(Tokens& tokens) {
    const dialect::Token& first = tokens.peek();
    if (tokens.accept("LIKE") || first.kind == dialect::Token::Kind::string)
      text_ = tokens.string();
    if (text_.find_first_of("\\^$+?()[]{}") != std::string::npos)
      dialect::refuse_at(tokens.since(first), "a pattern of names may have only *, . and |");
    std::ranges::replace(text_, '.', '?');
    tokens.expect_end();
  }

  bool fits(const std::string& name) const {
    return std::ranges::any_of(split_list(text_, '|'), [&](const std::string& choice) {
      return fnmatch(choice.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
    });
  }

 private:
  std::string text_ = "*";
};

Name take_database(Tokens& tokens) {
  return tokens.accept("FROM") || tokens.accept("IN") ? tokens.qualified_name() : Name();
}

Action show_databases(Tokens& tokens) {
  return [pattern = NamePattern(tokens)](Catalog& catalog) {
    std::vector<AnswerRow> rows;
    for (const std::string& name : catalog.metastore().databases()) {
      if (pattern.fits(name)) rows.push_back({name});
    }
    return answer_of("namespace STRING", rows);
  };
}

Action show_tables(Tokens& tokens, bool only_views) {
  const Name given = take_database(tokens);
  return [=, pattern = NamePattern(tokens)](Catalog& catalog) {
    const std::string database =
        catalog.database_name(given.empty() ? Name{catalog.session().current_database()} : given);
    if (database != kGlobalTemp) catalog.metastore().database(database);
    std::vector<AnswerRow> rows;
    for (const std::string& where : {database, std::string()}) {
      for (const ListedTable& table : list_tables(catalog.session(), where)) {
        if (pattern.fits(table.name) && (table.is_view || !only_views))
          rows.push_back({table.database, table.name, table.is_temporary ? "true" : "false"});
      }
    }
    return answer_of(fmt::format("namespace STRING, {}Name STRING, isTemporary BOOLEAN",
                                 only_views ? "view" : "table"),
                     rows);
  };
}

Action show_columns(Tokens& tokens) {
  Name name = take_database(tokens);
  if (name.empty()) tokens.refuse("IN and a table");
  if (name.size() == 1) {
    const Name database = take_database(tokens);
    name.insert(name.begin(), database.begin(), database.end());
  }
  tokens.expect_end();
  return [name](Catalog& catalog) {
    std::vector<AnswerRow> rows;
    for (const ColumnEntry& column : catalog.get(name).columns()) rows.push_back({column.name});
    return answer_of("col_name STRING", rows);
  };
}

Action show_partitions(Tokens& tokens) {
  const Name name = tokens.qualified_name();
  const PartitionSpec spec = take_partition(tokens);
  tokens.expect_end();
  return [=](Catalog& catalog) {
    const std::optional<TableEntry> table = catalog.get(name).entry;
    if (!table || table->partition_columns == 0)
      refuse_statement(quote(join(name, ".")) + " has no partitions");
    std::vector<AnswerRow> rows;
    for (const std::string& folder :
         matching_partitions(catalog.session(), *table, catalog.metastore().partitions(table->name),
                             partition_filter(catalog.session(), *table, spec)))
      rows.push_back({folder});
    return answer_of("partition STRING", rows);
  };
}

Action show_properties(Tokens& tokens) {
  const Name name = tokens.qualified_name();
  std::optional<std::string> only;
  if (tokens.accept("(")) {
    only = take_property_key(tokens);
    tokens.expect(")");
  }
  tokens.expect_end();
  return [=](Catalog& catalog) {
    const std::optional<TableEntry> table = catalog.get(name).entry;
    std::vector<AnswerRow> rows;
    for (const auto& [key, value] : table ? table->properties : Properties()) {
      if (!only || key == *only) rows.push_back({key, value});
    }
    if (table && only && rows.empty())
      rows.push_back({only, fmt::format("Table {}.{} does not have property: {}", kCatalogName,
                                        table->name.text(), *only)});
    return answer_of("key STRING, value STRING", rows);
  };
}

Action show_functions(Tokens& tokens, bool built_in, bool own) {
  return [=, pattern = NamePattern(tokens)](Catalog& catalog) {
    std::set<std::string> names;
    for (const dialect::Group* group : dialect::function_groups()) {
      for (const dialect::Function& function :
           group->rows.first(built_in ? group->rows.size() : 0)) {
        for (std::string& name : split_list(function.names, ' ')) names.insert(std::move(name));
      }
    }
    for (const Udf& udf : catalog.session().udfs()) {
      if (own && !udf.name.starts_with("faro_udf_")) names.insert(udf.name);
    }
    std::vector<AnswerRow> rows;
    for (const std::string& name : names) {
      if (pattern.fits(name)) rows.push_back({name});
    }
    return answer_of("function STRING", rows);
  };
}

Action show_catalogs(Tokens& tokens) {
  return [pattern = NamePattern(tokens)](Catalog&) {
    std::vector<AnswerRow> rows;
    if (const std::string name(kCatalogName); pattern.fits(name)) rows.push_back({name});
    return answer_of("catalog STRING", rows);
  };
}

}  // namespace

Action parse_show(Tokens& tokens) {
  const dialect::Token& what = tokens.take();
  if (what.is_one_of("DATABASES SCHEMAS NAMESPACES")) return show_databases(tokens);
  if (what.is_one_of("TABLES VIEWS")) return show_tables(tokens, what.is("VIEWS"));
  if (what.is("COLUMNS")) return show_columns(tokens);
  if (what.is("PARTITIONS")) return show_partitions(tokens);
  if (what.is("TBLPROPERTIES")) return show_properties(tokens);
  if (what.is("FUNCTIONS") || (what.is_one_of("ALL SYSTEM USER") && tokens.accept("FUNCTIONS")))
    return show_functions(tokens, !what.is("USER"), !what.is("SYSTEM"));
  if (what.is("CATALOGS")) return show_catalogs(tokens);
  if (!what.is("CURRENT") || !tokens.take().is_one_of("DATABASE SCHEMA NAMESPACE")) return nullptr;
  tokens.expect_end();
  return [](Catalog& catalog) {
    return answer_of("catalog STRING, namespace STRING",
                     {{std::string(kCatalogName), catalog.session().current_database()}});
  };
}

}  // namespace faro::sql
