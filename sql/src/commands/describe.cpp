// DESCRIBE, SHOW CREATE TABLE and EXPLAIN.

#include <fmt/core.h>

#include <algorithm>

#include "commands/answers.h"
#include "commands/clauses.h"
#include "commands/commands.h"
#include "faro/base/text.h"
#include "functions/scalar/conversions.h"
#include "run/run.h"

namespace faro::sql {
namespace {

using dialect::catalog_text;
using dialect::Tokens;

constexpr std::string_view kColumnFacts = "col_name STRING, data_type STRING, comment STRING";
constexpr std::string_view kNamedFacts = "info_name STRING, info_value STRING";

std::string described_type(const ColumnEntry& column) {
  return column.max_length > 0 ? fmt::format("varchar({})", column.max_length)
                               : catalog_text(column.type);
}

void add_columns(std::vector<AnswerRow>& rows, std::span<const ColumnEntry> columns) {
  for (const ColumnEntry& column : columns) {
    rows.push_back({column.name, described_type(column), std::nullopt});
    if (!column.comment.empty()) rows.back().back() = column.comment;
  }
}

std::string location_url(Catalog& catalog, const std::string& location) {
  const std::string path = catalog.warehouse().path_of(location);
  return is_local_path(path) ? "file:" + path : path;
}

std::string spark_string(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + "'";
}

std::string in_backticks(const std::string& name) {
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

std::string spark_name(const std::string& name) {
  return is_storable_name(name) && (name[0] < '0' || name[0] > '9') ? name : in_backticks(name);
}

std::string joined(std::vector<std::string> names, std::string (*spell)(const std::string&)) {
  for (std::string& name : names) name = spell(name);
  return join(names);
}

std::vector<std::string> pairs_of(const Properties& properties, const char* pattern,
                                  bool quoted = false) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : properties) {
    pairs.push_back(fmt::format(fmt::runtime(pattern), quoted ? spark_string(key) : key,
                                quoted ? spark_string(value) : value));
  }
  return pairs;
}

void add_details(Catalog& catalog, std::vector<AnswerRow>& rows, const TableEntry& table) {
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty() && value != "[]") rows.push_back({name, value, ""});
  };
  constexpr std::array kKinds{"MANAGED", "EXTERNAL", "VIEW"};
  rows.insert(rows.end(), {{"", "", ""}, {"# Detailed Table Information", "", ""}});
  add("Catalog", std::string(kCatalogName));
  add("Database", table.name.database);
  add("Table", table.name.name);
  add("Type", kKinds.at(static_cast<std::size_t>(table.kind)));
  add("Provider", table.format);
  if (table.buckets.count > 0) {
    add("Num Buckets", std::to_string(table.buckets.count));
    add("Bucket Columns", "[" + joined(table.buckets.columns, in_backticks) + "]");
    rows.push_back({"Sort Columns", "[" + joined(table.sort_by, in_backticks) + "]", ""});
  }
  add("Comment", table.comment);
  add("View Text", table.view.text);
  add("Table Properties", "[" + join(pairs_of(table.properties, "{}={}")) + "]");
  if (!table.location.empty()) add("Location", location_url(catalog, table.location));
  add("Storage Properties", "[" + join(pairs_of(table.options, "{}={}")) + "]");
  if (table.partition_columns > 0) add("Partition Provider", "Catalog");
}

Query describe_table(Catalog& catalog, const Name& name, bool extended) {
  const Named named = catalog.get(name);
  std::vector<AnswerRow> rows;
  add_columns(rows, named.columns());
  if (!named.entry) return answer_of(kColumnFacts, rows);
  const TableEntry& table = *named.entry;
  if (table.partition_columns > 0) {
    rows.insert(rows.end(),
                {{"# Partition Information", "", ""}, {"# col_name", "data_type", "comment"}});
    add_columns(rows, table.partitioning());
  }
  if (extended) add_details(catalog, rows, table);
  bool has_defaults = false;
  for (const ColumnEntry& column : table.columns) {
    if (column.default_text.empty()) continue;
    if (!std::exchange(has_defaults, true))
      rows.insert(rows.end(), {{"", "", ""}, {"# Column Default Values", "", ""}});
    rows.push_back({column.name, described_type(column), column.default_text});
  }
  return answer_of(kColumnFacts, rows);
}

Query describe_column(Catalog& catalog, const Name& table, const std::string& name, bool extended) {
  const std::vector<ColumnEntry> columns = catalog.get(table).columns();
  const ColumnEntry& column = columns[find_column(columns, name)];
  std::vector<AnswerRow> rows{{"col_name", name},
                              {"data_type", described_type(column)},
                              {"comment", column.comment.empty() ? "NULL" : column.comment}};
  for (const char* statistic :
       {"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"}) {
    if (extended) rows.push_back({statistic, "NULL"});
  }
  return answer_of(kNamedFacts, rows);
}

Action describe_database(Tokens& tokens) {
  const bool extended = tokens.peek(1).is_name() && tokens.accept("EXTENDED");
  const Name name = tokens.qualified_name();
  tokens.expect_end();
  return [=](Catalog& catalog) {
    const DatabaseEntry database = catalog.metastore().database(catalog.database_name(name));
    std::vector<AnswerRow> rows{{"Catalog Name", std::string(kCatalogName)},
                                {"Namespace Name", database.name},
                                {"Comment", database.comment},
                                {"Location", location_url(catalog, database.location)}};
    const std::string properties = join(pairs_of(database.properties, "({},{})"));
    if (extended) rows.push_back({"Properties", properties.empty() ? "" : "(" + properties + ")"});
    return answer_of(kNamedFacts, rows);
  };
}

// DDL has a space after each comma and colon.
std::string spark_ddl(const DataType& type) {
  if (type.children.empty()) return type.text();
  std::vector<std::string> parts;
  parts.reserve(type.children.size());
  const bool is_record = type.kind == DataType::Kind::record;
  for (const Field& child : type.children)
    parts.push_back((is_record ? spark_name(child.name) + ": " : "") + spark_ddl(child.type));
  const std::string text = type.text();
  return fmt::format("{}<{}>", text.substr(0, text.find('<')), join(parts));
}

std::string column_ddl(const ColumnEntry& column, bool with_type) {
  std::string text = spark_name(column.name);
  if (with_type)
    text += " " + (column.max_length > 0 ? fmt::format("VARCHAR({})", column.max_length)
                                         : spark_ddl(column.type));
  if (!column.default_text.empty()) text += " DEFAULT " + column.default_text;
  if (!column.comment.empty()) text += " COMMENT " + spark_string(column.comment);
  return text;
}

std::string create_statement(Catalog& catalog, const TableEntry& table) {
  const bool is_view = table.kind == TableEntry::Kind::view;
  std::vector<std::string> columns;
  std::vector<std::string> partitions;
  columns.reserve(table.columns.size());
  partitions.reserve(table.partition_columns);
  for (const ColumnEntry& column : table.columns) columns.push_back(column_ddl(column, !is_view));
  for (const ColumnEntry& column : table.partitioning()) partitions.push_back(column.name);
  std::string text =
      fmt::format("CREATE {}{} (\n  {})\n", is_view ? "VIEW " : "TABLE spark_catalog.",
                  table.name.text(), join(columns, ",\n  "));
  const auto add = [&](const char* pattern, const std::string& value) {
    if (!value.empty()) text += fmt::format(fmt::runtime(pattern), value) + "\n";
  };
  add("USING {}", table.format);
  add("OPTIONS (\n  {})", join(pairs_of(table.options, "{} = {}", true), ",\n  "));
  add("PARTITIONED BY ({})", joined(partitions, spark_name));
  add("CLUSTERED BY ({})", joined(table.buckets.columns, spark_name));
  add("SORTED BY ({})", joined(table.sort_by, spark_name));
  if (table.buckets.count > 0) add("INTO {} BUCKETS", std::to_string(table.buckets.count));
  if (!table.comment.empty()) add("COMMENT {}", spark_string(table.comment));
  if (table.kind == TableEntry::Kind::unmanaged)
    add("LOCATION {}", spark_string(location_url(catalog, table.location)));
  add("TBLPROPERTIES (\n  {})", join(pairs_of(table.properties, "{} = {}", true), ",\n  "));
  add("AS {}", table.view.text);
  return text;
}

}  // namespace

Action parse_describe(Tokens& tokens) {
  const bool has_more = tokens.peek(1).is_name();
  if (has_more && tokens.peek().is("FUNCTION"))
    dialect::refuse_at(tokens.peek().place, "faro has no statement DESCRIBE FUNCTION");
  if (has_more && tokens.peek().is_one_of("DATABASE SCHEMA NAMESPACE")) {
    tokens.take();
    return describe_database(tokens);
  }
  if (!tokens.accept("TABLE") && (tokens.accept("QUERY") || dialect::starts_a_query(tokens))) {
    return [&tokens](Catalog& catalog) {
      catalog.use_for(Catalog::Use::types);
      std::vector<AnswerRow> rows;
      for (const Field& field : catalog.query(tokens).schema)
        rows.push_back({field.name, catalog_text(field.type), std::nullopt});
      return answer_of(kColumnFacts, rows);
    };
  }
  const bool extended =
      tokens.peek(1).is_name() && (tokens.accept("EXTENDED") || tokens.accept("FORMATTED"));
  const Name name = tokens.qualified_name();
  const bool has_column = tokens.peek().is_name() && !tokens.peek(1).is_one_of("( JSON");
  const std::string column = has_column ? tokens.name() : "";
  tokens.expect_end();
  return [=](Catalog& catalog) {
    return has_column ? describe_column(catalog, name, column, extended)
                      : describe_table(catalog, name, extended);
  };
}

Action parse_show_create(Tokens& tokens) {
  const Name name = tokens.qualified_name();
  tokens.expect_end();
  return [name](Catalog& catalog) {
    const std::optional<TableEntry> table = catalog.get(name).entry;
    if (!table) refuse_statement(quote(join(name, ".")) + " is a temporary view");
    return answer_of("createtab_stmt STRING", {{create_statement(catalog, *table)}});
  };
}

Action parse_explain(Tokens& tokens) {
  const bool shows_text = tokens.accept("EXTENDED");
  if (!shows_text && tokens.peek().is_one_of("FORMATTED COST CODEGEN")) tokens.take();
  if (!dialect::starts_a_query(tokens)) tokens.refuse("a query, which is all that faro explains,");
  return [shows_text, &tokens](Catalog& catalog) {
    catalog.use_for(Catalog::Use::explain);
    const Query query = catalog.query(tokens);
    const std::string text = shows_text ? "In DuckDB's dialect: " + query.text + "\n" : "";
    return plan_lines(text + explain(catalog.session(), query));
  };
}

}  // namespace faro::sql
