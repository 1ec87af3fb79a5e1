#include "catalog/catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"

namespace faro::sql {

std::vector<ColumnEntry> Named::columns() const {
  if (entry) return entry->columns;
  std::vector<ColumnEntry> all;
  for (const Field& field : view->rows.schema)
    all.push_back(
        {field.name, field.type, view->comments.empty() ? "" : view->comments[all.size()]});
  return all;
}

Catalog::Catalog(SessionState& session)
    : session_(&session), scopes_(1), leases_(std::make_shared<std::list<FolderLocks>>()) {
  if (session.end_lease) session.end_lease();
  session.end_lease = [weak = std::weak_ptr(leases_)] {
    if (const auto leases = weak.lock()) leases->clear();
  };
}

Warehouse& Catalog::warehouse() {
  if (!warehouse_) sweep_litter(warehouse_.emplace(*session_));
  return *warehouse_;
}

std::string Catalog::database_name(std::span<const std::string> name) const {
  if (name.size() == 2 && equal_ignoring_case(name[0], kCatalogName)) name = name.last(1);
  if (name.size() == 1) return to_lower(name[0]);
  refuse_statement(fmt::format("{} is no database of {}, which is the only catalog",
                               quote(join(name, ".")), kCatalogName));
}

TableName Catalog::table_name(std::span<const std::string> name) const {
  return {name.size() > 1 ? database_name(name.first(name.size() - 1))
                          : to_lower(session_->current_database()),
          to_lower(name.back())};
}

TempViews& Catalog::views_of(const Name& key) const {
  return key.size() == 1 ? session_->views() : session_->global_views();
}

void Catalog::put_view(const Name& key, std::shared_ptr<const TempView> view) const {
  // DuckDB's dialect must not go on seeing the old one.
  if (key.size() == 1 && session_->views().find(key[0]))
    session_->connection().run("DROP VIEW IF EXISTS temp.main." + quote_name(key[0]));
  views_of(key).set(key.back(), std::move(view));
}

// A view's names mean what they did when it was made.
std::optional<Named> Catalog::find_in(const ViewText* view, std::span<const std::string> name) {
  TableName whole = table_name(name);
  const bool is_global = name.size() == 2 && whole.database == kGlobalTemp;
  if (name.size() == 1 || is_global) {
    const Name key = is_global ? Name{whole.database, whole.name} : Name{whole.name};
    const bool may_be_temporary =
        view == nullptr || is_global || std::ranges::count(view->temporaries, whole.name) > 0;
    if (auto found = may_be_temporary ? views_of(key).find(whole.name) : nullptr)
      return Named{key, std::move(found)};
  }
  if (name.size() == 1 && view != nullptr) whole.database = view->database;
  if (is_global || !is_storable_name(whole.name)) return std::nullopt;
  std::optional<TableEntry> entry = metastore().find(whole);
  if (!entry) return std::nullopt;
  return Named{{whole.database, whole.name}, nullptr, std::move(entry)};
}

std::optional<Named> Catalog::find(std::span<const std::string> name) {
  return find_in(nullptr, name);
}

Named Catalog::get(std::span<const std::string> name) {
  if (std::optional<Named> found = find_in(scopes_.back().view, name)) return *std::move(found);
  std::string hint = "SHOW TABLES lists them";
  if (name.size() == 1 && find(Name{std::string(kGlobalTemp), name[0]}))
    hint = fmt::format("put {}. before the name of a global view", kGlobalTemp);
  else if (name.size() == 1 && metastore().tables(table_name(name).database).empty())
    hint = fmt::format("the database has no tables in the warehouse {}",
                       quote_if_needed(warehouse().path_of(".")));
  refuse_statement(fmt::format("there is no table or view {}; {}", quote(join(name, ".")), hint));
}

Query Catalog::query(dialect::Tokens& tokens) {
  dialect::Relation relation = dialect::translate_query(tokens, *this);
  tokens.expect_end();
  return query(std::move(relation));
}

Query Catalog::query(dialect::Relation relation) const {
  return {std::move(relation.sql), std::move(relation.tables), std::move(relation.schema), leases_};
}

std::vector<Name> Catalog::sources() const {
  std::vector<Name> keys;
  for (const auto& [key, revision] : scopes_.front().seen.sources) keys.push_back(key);
  return keys;
}

std::vector<std::string> Catalog::temporary_sources() const {
  std::vector<std::string> names;
  for (const Name& key : sources()) {
    if (key.size() == 1 || key[0] == kGlobalTemp) names.push_back(join(key, "."));
  }
  return names;
}

std::shared_ptr<CachedRows> Catalog::cache_of(const Named& named) const {
  return named.view ? named.view->cache : session_->cached_tables().find(join(named.key, "."));
}

void Catalog::set_cache(const Named& named, std::shared_ptr<CachedRows> cache) const {
  if (!named.view) return session_->cached_tables().set(join(named.key, "."), std::move(cache));
  auto changed = std::make_shared<TempView>(*named.view);
  changed->cache = std::move(cache);
  views_of(named.key).set(named.key.back(), std::move(changed));
}

}  // namespace faro::sql
