// CREATE VIEW, and the statements about caches.

#include <fmt/core.h>

#include <algorithm>

#include "commands/clauses.h"
#include "commands/commands.h"
#include "duck/sql_text.h"
#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "session/load.h"

namespace faro::sql {
namespace {

using dialect::Tokens;

struct NewView {
  enum class Life : std::uint8_t { lasting, temporary, global };

  Name name;
  Life life = Life::lasting;
  bool replaces = false;
  bool may_exist = false;
  TableEntry entry{.kind = TableEntry::Kind::view};  // Its columns have no types yet.
};

Name temporary_key(Catalog& catalog, const NewView& view) {
  if (view.name.size() > 1)
    refuse_statement("a temporary view is in no database; give only its name");
  Name key{to_lower(view.name[0])};
  if (view.life == NewView::Life::global) key.emplace(key.begin(), kGlobalTemp);
  if (!view.replaces && catalog.views_of(key).find(key.back()))
    refuse_statement(
        fmt::format("the view {} exists; write CREATE OR REPLACE", quote(view.name[0])));
  return key;
}

// Fills in the entry's text and columns.
void define_view(Catalog& catalog, Tokens& tokens, const Name& key, TableEntry& entry) {
  SessionState& session = catalog.session();
  entry.view = {std::string(remaining_text(tokens)),
                to_lower(session.current_database()),
                session.runtime().key().time_zone,
                {},
                {}};
  catalog.use_for(Catalog::Use::types);
  const Schema schema = catalog.query(tokens).schema;
  if (std::ranges::count(catalog.sources(), key) > 0)
    refuse_statement(fmt::format("the view {} would read itself", quote(join(key, "."))));
  const bool has_names = !entry.columns.empty();
  if (has_names && entry.columns.size() != schema.size())
    refuse_statement(fmt::format("the view names {} columns, and its query gives {}",
                                 entry.columns.size(), schema.size()));
  entry.columns.resize(schema.size());
  for (std::size_t i = 0; i < schema.size(); ++i) {
    if (!has_names) entry.columns[i].name = schema[i].name;
    entry.columns[i].type = schema[i].type;
    entry.view.outputs.push_back(schema[i].name);
  }
  check_distinct(entry.columns);
  entry.view.temporaries = catalog.temporary_sources();
}

void create_temporary_view(Catalog& catalog, Tokens& tokens, NewView view) {
  const Name key = temporary_key(catalog, view);
  define_view(catalog, tokens, key, view.entry);
  TempView made{view.name[0], random_hex(12), {.schema = view.entry.schema()}, view.entry.view};
  for (const ColumnEntry& column : view.entry.columns) made.comments.push_back(column.comment);
  catalog.put_view(key, std::make_shared<TempView>(std::move(made)));
}

void create_lasting_view(Catalog& catalog, Tokens& tokens, NewView view) {
  TableEntry& entry = view.entry;
  entry.name = catalog.table_name(view.name);
  check_storable_name(entry.name.name);
  define_view(catalog, tokens, {entry.name.database, entry.name.name}, entry);
  if (!entry.view.temporaries.empty())
    refuse_statement(fmt::format("a lasting view cannot read the temporary view {}; add TEMP",
                                 quote(entry.view.temporaries[0])));
  Metastore& metastore = catalog.metastore();
  metastore.change([&] {
    const std::optional<TableEntry> old = metastore.find(entry.name);
    if (old && view.may_exist) return;
    if (old && (!view.replaces || old->kind != TableEntry::Kind::view)) refuse_existing(entry.name);
    metastore.put(entry);
    catalog.session().cached_tables().set(entry.name.text(), nullptr);
  });
}

Query listed_files(SessionState& session, const ReadRequest& request) {
  Query rows = load_files(session, request);
  rows.schema = schema_of(session.describe(rows));
  return rows;
}

Action take_file_view(Tokens& tokens, const NewView& view) {
  ReadRequest request{join(tokens.qualified_name(), "."), {}, view.entry.schema()};
  tokens.expect("OPTIONS");
  request.options = take_options(tokens);
  return without_rows(tokens, [=](Catalog& catalog) {
    const Name key = temporary_key(catalog, view);
    TempView made{view.name[0], random_hex(12), listed_files(catalog.session(), request)};
    made.reload = [request](SessionState& session) { return listed_files(session, request); };
    catalog.put_view(key, std::make_shared<TempView>(std::move(made)));
  });
}

// A view of a query has only names there, and one of files has types too.
void take_view_columns(Tokens& tokens, std::vector<ColumnEntry>& columns) {
  if (!tokens.peek(2).is_one_of(", ) COMMENT")) {
    columns = take_columns(tokens);
    if (!tokens.peek().is("USING")) tokens.refuse("USING, since the columns have types,");
    return;
  }
  tokens.expect("(");
  do {
    columns.push_back({tokens.name(), {}});
    if (tokens.accept("COMMENT")) columns.back().comment = tokens.string();
  } while (tokens.accept(","));
  tokens.expect(")");
  if (tokens.peek().is("USING")) tokens.refuse("AS, since the columns have no types,");
}

void forget_rows_from(SessionState& session, const Name& source) {
  std::vector<std::shared_ptr<CachedRows>> caches;
  for (const auto& [name, cache] : session.cached_tables().all()) caches.push_back(cache);
  for (const TempViews* views : {&session.views(), &session.global_views()}) {
    for (const auto& [name, view] : views->all()) {
      if (view->cache) caches.push_back(view->cache);
    }
  }
  for (const auto& cache : caches) {
    const std::lock_guard lock(cache->mutex);
    if (cache->sources.contains(source)) cache->rows.reset();
  }
}

}  // namespace

Action parse_create_view(Tokens& tokens) {
  using enum NewView::Life;
  NewView view{.replaces = tokens.accept("OR REPLACE")};
  if (tokens.accept("GLOBAL TEMPORARY") || tokens.accept("GLOBAL TEMP")) {
    view.life = global;
  } else if (tokens.accept("TEMPORARY") || tokens.accept("TEMP")) {
    view.life = temporary;
  }
  if (!tokens.accept("VIEW")) return nullptr;
  view.may_exist = tokens.accept("IF NOT EXISTS");
  if (view.may_exist && (view.replaces || view.life != lasting))
    dialect::refuse_at(tokens.peek().place, "IF NOT EXISTS goes with neither TEMP nor OR REPLACE");
  view.name = tokens.qualified_name();
  if (tokens.peek().is("(")) take_view_columns(tokens, view.entry.columns);
  if (tokens.peek().is("USING") && view.life == lasting)
    dialect::refuse_at(tokens.peek().place, "write CREATE TEMP VIEW or CREATE TABLE to read files");
  if (tokens.accept("USING")) return take_file_view(tokens, view);
  while (!tokens.accept("AS")) {
    if (tokens.accept("COMMENT")) {
      view.entry.comment = tokens.string();
    } else if (view.life == lasting && tokens.accept("TBLPROPERTIES")) {
      view.entry.properties = take_properties(tokens);
    } else {
      tokens.refuse("AS and a query");
    }
  }
  return [view, &tokens](Catalog& catalog) {
    (view.life == lasting ? create_lasting_view : create_temporary_view)(catalog, tokens, view);
    return Answer();
  };
}

Action parse_view_query(Tokens& tokens, const Name& name) {
  if (!tokens.accept("AS") && !dialect::starts_a_query(tokens))
    tokens.refuse("AS, RENAME TO, SET TBLPROPERTIES or UNSET TBLPROPERTIES");
  return [name, &tokens](Catalog& catalog) {
    const Named old = catalog.get(name);
    NewView view{.name = old.key, .replaces = true};
    if (old.view) {
      view.name = {old.view->name};
      view.life = old.key.size() == 1 ? NewView::Life::temporary : NewView::Life::global;
      create_temporary_view(catalog, tokens, std::move(view));
    } else {
      view.entry.comment = old.entry->comment;
      view.entry.properties = old.entry->properties;
      create_lasting_view(catalog, tokens, std::move(view));
    }
    return Answer();
  };
}

Action parse_cache(Tokens& tokens, bool lazy) {
  const Name name = tokens.qualified_name();
  // All levels are kept alike, on the executors' disks.
  if (tokens.accept("OPTIONS")) take_options(tokens);
  const bool has_query = tokens.accept("AS") || dialect::starts_a_query(tokens);
  if (!has_query) tokens.expect_end();
  return [=, &tokens](Catalog& catalog) {
    if (has_query) create_temporary_view(catalog, tokens, {name, NewView::Life::temporary});
    const Named named = catalog.get(name);
    if (!catalog.cache_of(named)) catalog.set_cache(named, std::make_shared<CachedRows>());
    // This catalog may have seen only the types.
    if (!lazy) Catalog(catalog.session()).table(name);
    return Answer();
  };
}

Action parse_uncache(Tokens& tokens) {
  const bool may_be_missing = tokens.accept("IF EXISTS");
  const Name name = tokens.qualified_name();
  return without_rows(tokens, [=](Catalog& catalog) {
    if (const auto named = may_be_missing ? catalog.find(name) : catalog.get(name))
      catalog.set_cache(*named, nullptr);
  });
}

Action parse_clear_cache(Tokens& tokens) {
  return without_rows(tokens, [](Catalog& catalog) {
    SessionState& session = catalog.session();
    session.cached_tables().assign({});
    for (const auto& [name, view] : session.views().all())
      catalog.set_cache({{name}, view}, nullptr);
    for (const auto& [name, view] : session.global_views().all())
      catalog.set_cache({{std::string(kGlobalTemp), name}, view}, nullptr);
  });
}

Action parse_refresh(Tokens& tokens) {
  const Name name = tokens.qualified_name();
  return without_rows(tokens, [=](Catalog& catalog) {
    // A table's files are listed for each statement anyway.
    catalog.use_for(Catalog::Use::types);
    catalog.table(name);
    for (const Name& key : catalog.sources()) {
      forget_rows_from(catalog.session(), key);
      const Named source = catalog.get(key);
      if (!source.view || !source.view->reload) continue;
      auto fresh = std::make_shared<TempView>(*source.view);
      fresh->rows = fresh->reload(catalog.session());
      fresh->revision = random_hex(12);
      catalog.put_view(key, std::move(fresh));
    }
  });
}

}  // namespace faro::sql
