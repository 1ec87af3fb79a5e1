// How a Catalog turns a name into rows.

#include <fmt/core.h>

#include <algorithm>

#include "catalog/catalog.h"
#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "run/run.h"
#include "run/stored_table.h"
#include "session/load.h"
#include "session/settings.h"

namespace faro::sql {
namespace {

constexpr std::size_t kDeepestViews = 100;
// A view that names another twice doubles the text.
constexpr std::size_t kLongestView = 16 * kMiB;

bool is_format(const std::string& name) {
  try {
    format_named(name);
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool holds_instants(const Field& field) {
  return field.type.kind == DataType::Kind::timestamp ||
         std::ranges::any_of(field.type.children, holds_instants);
}

bool mentions_instants(const std::string& sql) {
  const std::string text = to_lower(sql);
  return std::ranges::any_of(
      std::array{"timestamptz", "to_timestamp", "time zone", "timezone", "now(", "current_"},
      [&](const char* word) { return text.find(word) != std::string::npos; });
}

// The columns that the view had when it was made, although its tables may have more by now.
void keep_columns(dialect::Relation& relation, const std::vector<ColumnEntry>& columns,
                  const std::vector<std::string>& outputs) {
  std::vector<std::string> items;
  std::map<std::string, std::vector<std::size_t>> unused;
  for (std::size_t i = relation.schema.size(); i-- > 0;)
    unused[to_lower(relation.schema[i].name)].push_back(i);
  Schema schema;
  bool is_same = columns.size() == relation.schema.size();
  for (const ColumnEntry& column : columns) {
    std::vector<std::size_t>& places = unused[to_lower(outputs[items.size()])];
    if (places.empty())
      refuse_statement(fmt::format("its query no longer gives {}; create the view again",
                                   quote(outputs[items.size()])));
    dialect::Term value{fmt::format("c{}", places.back()), relation.schema[places.back()].type};
    is_same = is_same && places.back() == items.size();
    places.pop_back();
    if (column.type.kind != DataType::Kind::null && value.type != column.type) {
      if (dialect::wider_type(value.type, column.type) != column.type)
        refuse_statement(fmt::format("its column {} was {} and is now {}; create the view again",
                                     quote(column.name), column.type.text(), value.type.text()));
      value = dialect::cast(std::move(value), column.type);
      is_same = false;
    }
    items.push_back(std::move(value.sql));
    schema.push_back({column.name, std::move(value.type)});
  }
  if (!is_same)
    relation.sql = fmt::format("SELECT {} FROM {}", join(items),
                               numbered_columns(relation.sql, relation.schema.size()));
  relation.schema = std::move(schema);
}

}  // namespace

std::string numbered_columns(const std::string& query, std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(fmt::format("c{}", names.size()));
  return fmt::format("({}\n) AS t({})", query, join(names));
}

dialect::Relation Catalog::table(std::span<const std::string> name) {
  if (name.size() == 2 && is_format(name[0]) && !find(name)) {
    warehouse();  // The path may be a table's, in which a dead writer has left files.
    Query rows = load_files(*session_, {.format = name[0], .paths = {name[1]}});
    Schema schema = schema_of(session_->describe(rows));
    scopes_.back().seen.has_instants |= std::ranges::any_of(schema, holds_instants);
    return {std::move(rows.text), std::move(schema), std::move(rows.tables)};
  }
  Named named = get(name);
  const Name key = named.key;
  Name whole_name = key;
  if (named.entry) whole_name.insert(whole_name.begin(), "spark_catalog");
  if (!resolved_.contains(key)) resolved_.emplace(key, resolve(std::move(named)));
  const Resolved& found = resolved_.at(key);
  Resolved& seen = scopes_.back().seen;
  seen.sources.insert(found.sources.begin(), found.sources.end());
  seen.has_instants |=
      found.has_instants || std::ranges::any_of(found.relation.schema, holds_instants);
  dialect::Relation relation = found.relation;
  relation.name = std::move(whole_name);
  return relation;
}

Catalog::Resolved Catalog::resolve(Named named) {
  const auto read = [&]() -> Resolved {
    if (named.entry && named.entry->kind == TableEntry::Kind::view)
      return read_view(named, named.entry->view);
    if (named.entry) return read_files(named);
    if (named.view->text) return read_view(named, *named.view->text);
    const Query& rows = named.view->rows;
    return {{rows.text, rows.schema, rows.tables}, {{named.key, named.revision()}}};
  };
  const std::shared_ptr<CachedRows> cache = use_ == Use::types ? nullptr : cache_of(named);
  if (!cache) return read();

  const std::lock_guard lock(cache->mutex);
  const auto is_current = [&](const auto& source) {
    const std::optional<Named> now = find(source.first);
    return now && now->revision() == source.second;
  };
  if (!cache->rows || !std::ranges::all_of(cache->sources, is_current)) {
    cache->rows.reset();
    Resolved fresh = read();
    if (use_ != Use::run) return fresh;
    const Query rows{
        "SELECT * FROM " + numbered_columns(fresh.relation.sql, fresh.relation.schema.size()),
        fresh.relation.tables};
    Query stored = store(*session_, chunk_node(*session_, rows), session_->describe(rows));
    // Other sessions may read it only once it is written.
    write_stored_tables(*session_, stored.text);
    stored.schema = std::move(fresh.relation.schema);
    cache->rows = std::move(stored);
    cache->sources = std::move(fresh.sources);
  }
  return {{cache->rows->text, cache->rows->schema, cache->rows->tables}, cache->sources};
}

Catalog::Resolved Catalog::read_view(const Named& named, const ViewText& view) {
  const std::string title = quote_if_needed(join(named.key, "."));
  if (std::ranges::count(scopes_, named.key, &Scope::key) > 0)
    refuse_statement(fmt::format("the view {} reads itself", title));
  if (scopes_.size() > kDeepestViews)
    refuse_statement(fmt::format("views may be nested at most {} deep", kDeepestViews));
  scopes_.push_back({named.key, &view});
  Resolved found;
  try {
    dialect::Tokens tokens(view.text);
    dialect::Relation relation = dialect::translate_query(tokens, *this);
    keep_columns(relation, named.columns(), view.outputs);
    found = std::move(scopes_.back().seen);
    found.relation = std::move(relation);
  } catch (const Error& error) {
    scopes_.pop_back();
    if (scopes_.size() > 1) throw;
    throw error.within("in the view " + title);
  }
  scopes_.pop_back();
  if (found.relation.sql.size() > kLongestView)
    refuse_statement(fmt::format("the view {} is too large; keep a part of it in a table", title));
  // Spark would work it out in its own zone, but one query has only one here.
  if (duckdb_time_zone(view.time_zone) != duckdb_time_zone(session_->runtime().key().time_zone) &&
      (found.has_instants || mentions_instants(found.relation.sql))) {
    refuse_statement(fmt::format(
        "the view {} has timestamps, and was made in another time zone; SET TIME ZONE '{}', or "
        "create it again",
        title, view.time_zone));
  }
  found.sources[named.key] = named.revision();
  return found;
}

Catalog::Resolved Catalog::read_files(Named named) {
  TableEntry& table = *named.entry;
  std::optional<Query> rows;
  if (use_ == Use::types) {
    rows = Query{empty_query(table.schema())};
  } else {
    rows =
        read_table(warehouse(), table, leases_->emplace_back(metastore().folder(), table.location));
  }
  if (!rows) return resolve(get(named.key));
  return {{std::move(rows->text), table.schema(), std::move(rows->tables)},
          {{named.key, table.revision}}};
}

}  // namespace faro::sql
