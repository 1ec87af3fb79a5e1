// CREATE, ALTER and DROP DATABASE, and USE.

#include <fmt/core.h>

#include "commands/clauses.h"
#include "commands/commands.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

void create_database(Catalog& catalog, DatabaseEntry database, bool may_exist) {
  check_storable_name(database.name);
  if (database.name == kGlobalTemp)
    refuse_statement("global_temp holds the global temporary views; choose another name");
  Warehouse& warehouse = catalog.warehouse();
  database.location = database.location.empty() ? database.name + ".db"
                                                : warehouse.location_of(database.location, ".");
  if (may_exist && catalog.metastore().find_database(database.name)) return;
  warehouse.check_unlinked(database.location);
  catalog.metastore().change([&] {
    if (catalog.metastore().find_database(database.name)) {
      if (may_exist) return;
      refuse_statement(fmt::format("the database {} exists already", database.name));
    }
    warehouse.files_at(database.location).make_folder(warehouse.path_of(database.location));
    catalog.metastore().put(database);
  });
}

void drop_database(Catalog& catalog, const std::string& name, bool cascade) {
  if (name == "default") refuse_statement("the database default cannot be dropped");
  Warehouse& warehouse = catalog.warehouse();
  const DatabaseEntry database = catalog.metastore().database(name);
  // The unmanaged ones go first, since they may lie in the folders of managed ones.
  for (const bool managed : {false, true}) {
    for (const std::string& table : cascade ? catalog.metastore().tables(name) : Name()) {
      std::optional<LockedTable> locked = lock_table(warehouse, {name, table});
      if (!locked || (locked->entry.kind == TableEntry::Kind::managed) != managed) continue;
      drop_table(warehouse, *locked);
      catalog.session().cached_tables().set(locked->entry.name.text(), nullptr);
    }
  }
  catalog.metastore().remove_database(name);
  warehouse.remove_if_empty(database.location);
}

bool accept_properties(dialect::Tokens& tokens, const std::string& verb) {
  return tokens.accept(verb + " DBPROPERTIES") || tokens.accept(verb + " PROPERTIES");
}

}  // namespace

Action parse_create_database(dialect::Tokens& tokens) {
  const bool may_exist = tokens.accept("IF NOT EXISTS");
  const Name name = tokens.qualified_name();
  DatabaseEntry database;
  while (true) {
    if (tokens.accept("COMMENT")) {
      database.comment = tokens.string();
    } else if (tokens.accept("LOCATION")) {
      if (tokens.peek().value().empty()) tokens.refuse("a folder");
      database.location = tokens.string();
    } else if (accept_properties(tokens, "WITH")) {
      database.properties = take_properties(tokens);
    } else {
      break;
    }
  }
  return without_rows(tokens, [=](Catalog& catalog) mutable {
    database.name = catalog.database_name(name);
    create_database(catalog, std::move(database), may_exist);
  });
}

Action parse_alter_database(dialect::Tokens& tokens) {
  const Name name = tokens.qualified_name();
  if (!accept_properties(tokens, "SET")) tokens.refuse("SET DBPROPERTIES");
  const Properties properties = take_properties(tokens);
  return without_rows(tokens, [=](Catalog& catalog) {
    catalog.metastore().change([&] {
      DatabaseEntry database = catalog.metastore().database(catalog.database_name(name));
      for (const auto& [key, value] : properties) database.properties[key] = value;
      catalog.metastore().put(database);
    });
  });
}

Action parse_drop_database(dialect::Tokens& tokens) {
  const bool may_be_missing = tokens.accept("IF EXISTS");
  const Name name = tokens.qualified_name();
  const bool cascade = !tokens.accept("RESTRICT") && tokens.accept("CASCADE");
  return without_rows(tokens, [=](Catalog& catalog) {
    const std::string database = catalog.database_name(name);
    if (!may_be_missing || catalog.metastore().find_database(database))
      drop_database(catalog, database, cascade);
  });
}

Action parse_use(dialect::Tokens& tokens) {
  if (tokens.peek().is_one_of("DATABASE SCHEMA NAMESPACE") && tokens.peek(1).is_name())
    tokens.take();
  const Name name = tokens.qualified_name();
  return without_rows(tokens, [=](Catalog& catalog) {
    if (name.size() == 1 && equal_ignoring_case(name[0], kCatalogName)) return;
    catalog.metastore().database(catalog.database_name(name));
    catalog.session().use_database(name.back());  // Spark too keeps its letter case.
  });
}

}  // namespace faro::sql
