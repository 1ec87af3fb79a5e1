// CREATE and DROP TABLE.

#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.h"
#include "commands/tables.h"
#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/core/detail/table_settings.h"
#include "session/load.h"

namespace faro::sql {
namespace {

using dialect::Tokens;

void take_partitioning(Tokens& tokens, NewTable& table) {
  tokens.expect("(");
  const bool has_only_names = tokens.peek(1).is_one_of(", )");
  do {
    if (tokens.peek(1).is("("))
      dialect::refuse_at(tokens.peek().place, "a table of files is partitioned only by columns");
    if (has_only_names) {
      table.partition_by.push_back(tokens.name());
    } else {
      table.partition_by.push_back(table.entry.columns.emplace_back(take_column(tokens)).name);
    }
  } while (tokens.accept(","));
  tokens.expect(")");
}

void take_buckets(Tokens& tokens, TableEntry& table) {
  table.buckets.columns = take_names(tokens);
  if (tokens.accept("SORTED BY (")) {
    do {
      table.sort_by.push_back(tokens.name());
      tokens.accept("ASC");
    } while (tokens.accept(","));
    tokens.expect(")");
  }
  tokens.expect("INTO");
  table.buckets.count = tokens.whole_number();
  tokens.expect("BUCKETS");
}

void take_table_clauses(Tokens& tokens, NewTable& table) {
  TableEntry& entry = table.entry;
  for (std::set<std::string> seen;;) {
    const dialect::Token& first = tokens.peek();
    if (tokens.accept("USING")) {
      entry.format = join(tokens.qualified_name(), ".");
    } else if (tokens.accept("OPTIONS")) {
      entry.options = take_options(tokens);
    } else if (tokens.accept("PARTITIONED BY")) {
      take_partitioning(tokens, table);
    } else if (tokens.accept("CLUSTERED BY")) {
      take_buckets(tokens, entry);
    } else if (tokens.accept("LOCATION")) {
      entry.location = tokens.string();
      if (entry.location.empty()) dialect::refuse_at(tokens.since(first), "the location is empty");
    } else if (tokens.accept("COMMENT")) {
      entry.comment = tokens.string();
    } else if (tokens.accept("TBLPROPERTIES")) {
      entry.properties = take_properties(tokens);
    } else if (first.is_one_of("STORED ROW")) {
      dialect::refuse_at(first.place, "faro has no Hive tables; write USING and a format");
    } else {
      return;
    }
    if (!seen.insert(to_lower(first.value())).second)
      dialect::refuse_at(first.place, "this clause is given twice");
  }
}

void copy_definition(Catalog& catalog, const Name& source, NewTable& table) {
  const Named like = catalog.get(source);
  table.entry.columns = like.columns();
  if (!like.entry) return;
  for (const ColumnEntry& column : like.entry->partitioning())
    table.partition_by.push_back(column.name);
  table.entry.buckets = like.entry->buckets;
  table.entry.sort_by = like.entry->sort_by;
  if (!table.entry.format.empty()) return;
  table.entry.format = like.entry->format;
  table.entry.options = like.entry->options;
}

void infer_columns(Catalog& catalog, NewTable& table) {
  TableEntry& entry = table.entry;
  if (entry.kind == TableEntry::Kind::managed)
    refuse_statement("a table needs columns, a query, or a LOCATION with files");
  if (!table.partition_by.empty() || entry.buckets.count > 0)
    refuse_statement(
        "without its columns, a table finds its partitions itself, and has no buckets");
  const Query rows = load_files(
      catalog.session(), {entry.format,
                          options_among(entry.options, format_named(entry.format).read_options()),
                          {},
                          {catalog.warehouse().path_of(entry.location)}});
  const Schema schema = schema_of(catalog.session().describe(rows));
  for (const Field& field : schema) entry.columns.push_back({field.name, field.type});
  const auto* files =
      rows.tables.empty() ? nullptr : dynamic_cast<FileTable*>(rows.tables[0].get());
  for (const Field& field : std::span(schema).last(files ? files->spec().partition_columns : 0))
    table.partition_by.push_back(field.name);
}

void settle_location(Warehouse& warehouse, TableEntry& entry) {
  if (const auto path = entry.options.extract("path")) {
    if (!entry.location.empty()) refuse_statement("give either LOCATION or the option path");
    entry.location = path.mapped();
    entry.kind = TableEntry::Kind::unmanaged;
  }
  if (!entry.location.empty()) entry.kind = TableEntry::Kind::unmanaged;
  entry.location = entry.kind == TableEntry::Kind::unmanaged
                       ? warehouse.unmanaged_location(entry.location, entry.name.database)
                       : warehouse.managed_location(entry.name);
}

// Returns where each column went.
std::vector<std::size_t> move_partitions_last(NewTable& table) {
  const std::vector<ColumnEntry> given = table.entry.columns;
  std::vector<ColumnEntry>& columns = table.entry.columns;
  for (const std::string& name : table.partition_by) {
    const auto data = std::span(columns).first(columns.size() - table.entry.partition_columns++);
    const auto found = columns.begin() + static_cast<std::ptrdiff_t>(find_column(data, name));
    std::rotate(found, found + 1, columns.end());
  }
  std::vector<std::size_t> places;
  places.reserve(given.size());
  for (const ColumnEntry& column : given) places.push_back(find_column(columns, column.name));
  return places;
}

void drop_named(Catalog& catalog, const Named& named, bool view) {
  if (named.view) return catalog.put_view(named.key, nullptr);
  std::optional<LockedTable> table = lock_table(catalog.warehouse(), named.entry->name);
  if (!table) return;
  if (view != (table->entry.kind == TableEntry::Kind::view))
    refuse_statement(fmt::format("{} is a {}", table->entry.name.text(),
                                 view ? "table; write DROP TABLE" : "view; write DROP VIEW"));
  drop_table(catalog.warehouse(), *table);
  catalog.set_cache(named, nullptr);
}

}  // namespace

void check_table(Catalog& catalog, const TableEntry& table) {
  check_distinct(table.columns);
  const Format& format = format_named(table.format);
  std::vector<std::string_view> known = format.read_options();
  for (const std::string_view name : format.write_options()) {
    if (std::ranges::count(known, name) == 0) known.push_back(name);
  }
  known.emplace_back("partitionOverwriteMode");
  checked_options(table.options, table.format, std::move(known));
  WriteRequest request = write_request(catalog.warehouse(), table);
  // Options such as an encoding may be right only for reading.
  if (table.kind == TableEntry::Kind::unmanaged) request.options.clear();
  check_save(table.schema(), request);
  if (!table.sort_by.empty() && table.buckets.count == 0)
    refuse_statement("a table is sorted only within buckets; add bucket_by, or leave sort_by out");
  for (const ColumnEntry& column : table.columns) {
    if (!column.default_text.empty()) default_value(catalog, column);
  }
}

void make_table(Catalog& catalog, NewTable table, const Query* rows, bool replaces) {
  TableEntry& entry = table.entry;
  entry.name = catalog.table_name(table.name);
  check_storable_name(entry.name.name);
  entry.format =
      to_lower(entry.format.empty() ? catalog.session().conf().text(kDefaultFormat) : entry.format);
  settle_location(catalog.warehouse(), entry);
  for (const Field& field : rows != nullptr ? rows->schema : Schema())
    entry.columns.push_back({field.name, field.type});
  if (entry.columns.empty()) infer_columns(catalog, table);
  check_distinct(entry.columns);
  const std::vector<std::size_t> places = move_partitions_last(table);
  check_table(catalog, entry);
  if (rows == nullptr) return create_table(catalog.warehouse(), entry, nullptr, replaces);
  const Query fitted = fit_to_table(catalog, entry, *rows, places, {});
  create_table(catalog.warehouse(), entry, &fitted, replaces);
}

bool make_table_unless_there(Catalog& catalog, NewTable table, const Query* rows) {
  const TableName name = catalog.table_name(table.name);
  if (catalog.metastore().find(name)) return false;
  try {
    make_table(catalog, std::move(table), rows);
    return true;
  } catch (const Error&) {
    if (catalog.metastore().find(name)) return false;
    throw;
  }
}

Action parse_create_table(Tokens& tokens, bool external) {
  const bool may_exist = tokens.accept("IF NOT EXISTS");
  NewTable table{tokens.qualified_name()};
  const Name like = tokens.accept("LIKE") ? tokens.qualified_name() : Name();
  if (like.empty() && tokens.peek().is("(") && !tokens.peek(1).is_one_of("SELECT ("))
    table.entry.columns = take_columns(tokens);
  take_table_clauses(tokens, table);
  if (external && table.entry.location.empty() && !table.entry.options.contains("path"))
    tokens.refuse("the LOCATION of an external table");
  const bool has_query = like.empty() && (tokens.accept("AS") || dialect::starts_a_query(tokens));
  if (!has_query) tokens.expect_end();
  if (has_query && !table.entry.columns.empty())
    dialect::refuse_at(tokens.peek().place,
                       "a table takes its columns from a list or from a query");

  return [=, &tokens](Catalog& catalog) mutable {
    const TableName name = catalog.table_name(table.name);
    const std::optional<Query> rows = has_query ? Answer(catalog.query(tokens)) : std::nullopt;
    if (!like.empty()) copy_definition(catalog, like, table);
    if (!make_table_unless_there(catalog, std::move(table), rows ? &*rows : nullptr) && !may_exist)
      refuse_existing(name);
    return Answer();
  };
}

Action parse_drop(Tokens& tokens, bool view) {
  const bool may_be_missing = tokens.accept("IF EXISTS");
  const Name name = tokens.qualified_name();
  if (!view) tokens.accept("PURGE");
  return without_rows(tokens, [=](Catalog& catalog) {
    if (const auto named = may_be_missing ? catalog.find(name) : catalog.get(name))
      drop_named(catalog, *named, view);
  });
}

LockedTable locked_table(Catalog& catalog, const Name& name) {
  while (true) {
    const Named named = catalog.get(name);
    if (named.view || named.entry->kind == TableEntry::Kind::view)
      refuse_statement(quote(join(name, ".")) + " is a view, and this needs a table");
    std::optional<LockedTable> table = lock_table(catalog.warehouse(), named.entry->name);
    if (table && table->change) return *std::move(table);
  }
}

}  // namespace faro::sql
