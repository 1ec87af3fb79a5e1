// ALTER TABLE, ALTER VIEW and REPAIR TABLE.

#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.h"
#include "commands/tables.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

using dialect::Tokens;
using Edit = std::function<void(Catalog&, TableEntry&)>;

void check_kind(const TableEntry& entry, bool view) {
  if (view != (entry.kind == TableEntry::Kind::view))
    refuse_statement(fmt::format("{} is a {}", entry.name.text(),
                                 view ? "table; write ALTER TABLE" : "view; write ALTER VIEW"));
}

Action edit_entry(const Tokens& tokens, const Name& name, bool view, const Edit& edit) {
  return without_rows(tokens, [=](Catalog& catalog) {
    const std::optional<LockedTable> turn =
        view ? std::nullopt : std::optional(locked_table(catalog, name));
    if (catalog.get(name).view) refuse_statement("a temporary view has no properties");
    catalog.metastore().change([&] {
      TableEntry entry = *catalog.get(name).entry;
      check_kind(entry, view);
      edit(catalog, entry);
      catalog.metastore().put(entry);
    });
  });
}

void rename_temporary(Catalog& catalog, const Named& named, const Name& to) {
  Name key = named.key;
  key.back() = to_lower(to.back());
  if (to.size() > key.size() || (to.size() == 2 && to_lower(to[0]) != kGlobalTemp))
    refuse_statement("a temporary view cannot move to a database");
  if (catalog.views_of(key).find(key.back()))
    refuse_statement(fmt::format("the view {} exists already", quote(to.back())));
  auto renamed = std::make_shared<TempView>(*named.view);
  renamed->name = to.back();
  catalog.put_view(key, std::move(renamed));
  catalog.put_view(named.key, nullptr);
}

void rename_named(Catalog& catalog, const Name& from, const Name& to, bool view) {
  const Named named = catalog.get(from);
  if (named.view) return rename_temporary(catalog, named, to);
  if (view) check_kind(*named.entry, true);
  const TableName name{named.key[0], to_lower(to.back())};
  if (to.size() > 1 && catalog.table_name(to).database != name.database)
    refuse_statement("as in Spark, a table cannot move to another database");
  std::optional<LockedTable> table = lock_table(catalog.warehouse(), named.entry->name);
  if (!table) refuse_statement(named.entry->name.text() + " was dropped meanwhile");
  rename_table(catalog.warehouse(), *table, name);
  catalog.session().cached_tables().set(name.text(), catalog.cache_of(named));
  catalog.set_cache(named, nullptr);
}

Edit take_property_changes(Tokens& tokens) {
  if (tokens.accept("SET TBLPROPERTIES")) {
    return [properties = take_properties(tokens)](Catalog&, TableEntry& entry) {
      for (const auto& [key, value] : properties)
        (key == "comment" ? entry.comment : entry.properties[key]) = value;
    };
  }
  tokens.expect("UNSET TBLPROPERTIES");
  tokens.accept("IF EXISTS");
  tokens.expect("(");
  std::vector<std::string> keys{take_property_key(tokens)};
  while (tokens.accept(",")) keys.push_back(take_property_key(tokens));
  tokens.expect(")");
  return [keys](Catalog&, TableEntry& entry) {
    for (const std::string& key : keys) {
      if (key == "comment") entry.comment.clear();
      entry.properties.erase(key);
    }
  };
}

Edit take_new_columns(Tokens& tokens) {
  const bool in_parentheses = tokens.accept("(");
  std::vector<ColumnEntry> added;
  do {
    const dialect::Token& first = tokens.peek();
    if (!added.emplace_back(take_column(tokens)).default_text.empty())
      dialect::refuse_at(tokens.since(first), "faro cannot give the old rows a DEFAULT");
  } while (tokens.accept(","));
  if (in_parentheses) tokens.expect(")");
  return [added](Catalog& catalog, TableEntry& entry) {
    if (entry.format == "csv" || entry.format == "text")
      refuse_statement(fmt::format("a table of {} cannot get more columns", entry.format));
    entry.columns.insert(entry.columns.end() - static_cast<std::ptrdiff_t>(entry.partition_columns),
                         added.begin(), added.end());
    check_table(catalog, entry);
  };
}

Edit take_column_comment(Tokens& tokens) {
  tokens.accept("COLUMN");
  const std::string column = tokens.name();
  tokens.expect("COMMENT");
  return [column, comment = tokens.string()](Catalog&, TableEntry& entry) {
    entry.columns[find_column(entry.columns, column)].comment = comment;
  };
}

void change_partitions(Catalog& catalog, LockedTable& table,
                       const std::vector<std::string>& removed,
                       const std::vector<std::string>& added) {
  table.change->commit({}, [&] {
    catalog.metastore().change_partitions(table.entry.name, removed, added);
    catalog.metastore().put(table.entry);
  });
}

std::vector<std::string> partition_folders(Warehouse& warehouse, const TableEntry& entry) {
  std::vector<std::string> folders;
  for (const DataFolder& found : walk_folders(warehouse, entry.location)) {
    if (is_partition_of(entry, found.folder)) folders.push_back(found.folder);
  }
  return folders;
}

void add_or_drop_partitions(Catalog& catalog, const Name& name,
                            const std::vector<PartitionSpec>& specs, bool adds, bool is_lenient) {
  LockedTable table = locked_table(catalog, name);
  const TableEntry& entry = table.entry;
  const std::vector<std::string> known = catalog.metastore().partitions(entry.name);
  std::vector<std::string> changed;
  for (const PartitionSpec& spec : specs) {
    const PartitionFilter filter = partition_filter(catalog.session(), entry, spec);
    const std::optional<std::string> only = only_partition(entry, filter);
    if (adds && !only) refuse_statement("a new partition needs a value for each of its columns");
    const auto found = matching_partitions(catalog.session(), entry, known, filter);
    if (found.empty() != adds && !is_lenient)
      refuse_statement(fmt::format("{} has {}", entry.name.text(),
                                   adds ? "that partition already" : "no such partition"));
    if (!adds) changed.insert(changed.end(), found.begin(), found.end());
    if (adds && found.empty()) changed.push_back(*only);
  }
  if (adds) return change_partitions(catalog, table, {}, changed);
  drop_partitions(catalog.warehouse(), table, changed);
}

Action take_partition_changes(Tokens& tokens, const Name& name, bool adds) {
  const bool is_lenient = tokens.accept(adds ? "IF NOT EXISTS" : "IF EXISTS");
  std::vector<PartitionSpec> specs;
  do {
    if (specs.emplace_back(take_partition(tokens)).empty())
      tokens.refuse("PARTITION (column = value)");
  } while (adds ? tokens.peek().is("PARTITION") : tokens.accept(","));
  if (tokens.peek().is("LOCATION"))
    dialect::refuse_at(tokens.peek().place, "a partition lies in its table's folder");
  if (!adds) tokens.accept("PURGE");

  return without_rows(tokens, [=](Catalog& catalog) {
    add_or_drop_partitions(catalog, name, specs, adds, is_lenient);
  });
}

Action repair_partitions(const Tokens& tokens, const Name& name, bool adds, bool drops) {
  return without_rows(tokens, [=](Catalog& catalog) {
    LockedTable table = locked_table(catalog, name);
    if (table.entry.partition_columns == 0)
      refuse_statement(table.entry.name.text() + " has no partitions");
    std::vector<std::string> found = partition_folders(catalog.warehouse(), table.entry);
    partition_values(catalog.session(), table.entry, found);
    std::ranges::sort(found);
    std::vector<std::string> gone;
    if (drops)
      std::ranges::set_difference(catalog.metastore().partitions(table.entry.name), found,
                                  std::back_inserter(gone));
    if (!adds) found.clear();
    change_partitions(catalog, table, gone, found);
  });
}

}  // namespace

Action parse_alter(Tokens& tokens, bool view) {
  const Name name = tokens.qualified_name();
  if (tokens.accept("RENAME TO")) {
    return without_rows(tokens, [=, to = tokens.qualified_name()](Catalog& catalog) {
      rename_named(catalog, name, to, view);
    });
  }
  if (tokens.peek(1).is("TBLPROPERTIES"))
    return edit_entry(tokens, name, view, take_property_changes(tokens));
  if (view) return parse_view_query(tokens, name);
  if (tokens.accept("ADD COLUMNS") || tokens.accept("ADD COLUMN"))
    return edit_entry(tokens, name, false, take_new_columns(tokens));
  if (tokens.accept("ALTER") || tokens.accept("CHANGE"))
    return edit_entry(tokens, name, false, take_column_comment(tokens));
  if (tokens.accept("RECOVER PARTITIONS")) return repair_partitions(tokens, name, true, false);
  if (tokens.peek().is_one_of("ADD DROP") && tokens.peek(1).is_one_of("IF PARTITION"))
    return take_partition_changes(tokens, name, tokens.take().is("ADD"));
  const dialect::Token& first = tokens.take();
  if (first.kind != dialect::Token::Kind::word)
    dialect::refuse_at(first.place, "expected a change");
  if (tokens.peek().kind == dialect::Token::Kind::word) tokens.take();
  dialect::refuse_at(tokens.since(first), fmt::format("faro has no ALTER TABLE with {}",
                                                      quote(tokens.since(first).spelling(), 60)));
}

Action parse_repair(Tokens& tokens) {
  const Name name = tokens.qualified_name();
  const bool only_drops = tokens.accept("DROP PARTITIONS");
  const bool drops = only_drops || tokens.accept("SYNC PARTITIONS");
  if (!drops) tokens.accept("ADD PARTITIONS");
  return repair_partitions(tokens, name, !only_drops, drops);
}

}  // namespace faro::sql
