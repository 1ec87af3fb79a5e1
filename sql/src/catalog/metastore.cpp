#include "catalog/metastore.h"

#include <fmt/core.h>

#include <filesystem>

#include "faro/base/detail/hex.h"
#include "faro/base/detail/numbers.h"
#include "faro/base/text.h"
#include "faro/core/detail/table_settings.h"

namespace faro::sql {
namespace {

// A change of the schema or of its meaning needs a new version, and a way up from the old ones.
constexpr int kCatalogVersion = 1;
constexpr const char* kCatalogFile = "/catalog.db";

constexpr const char* kCatalogSchema = R"(
CREATE TABLE databases (name TEXT PRIMARY KEY, comment TEXT, location TEXT);
CREATE TABLE database_properties (db TEXT REFERENCES databases ON DELETE CASCADE,
  key TEXT, value TEXT, PRIMARY KEY (db, key));
CREATE TABLE tables (db TEXT REFERENCES databases, name TEXT, kind INT, revision TEXT, comment TEXT,
  partition_columns INT, format TEXT, location TEXT, buckets INT,
  view_text TEXT, view_database TEXT, view_time_zone TEXT, PRIMARY KEY (db, name));
CREATE INDEX tables_by_location ON tables (location);
CREATE TABLE columns (db TEXT, name TEXT, position INT, column_name TEXT, type TEXT, comment TEXT,
  max_length INT, default_text TEXT, PRIMARY KEY (db, name, position),
  FOREIGN KEY (db, name) REFERENCES tables ON DELETE CASCADE);
-- The entries of a table's maps, and those of its lists, whose keys are empty.
CREATE TABLE details (db TEXT, name TEXT, part TEXT, position INT, key TEXT, value TEXT,
  PRIMARY KEY (db, name, part, position),
  FOREIGN KEY (db, name) REFERENCES tables ON DELETE CASCADE);
CREATE TABLE partitions (db TEXT, name TEXT, folder TEXT, PRIMARY KEY (db, name, folder));
CREATE TABLE writes (location TEXT PRIMARY KEY, job TEXT, whole_if_failed INT);
CREATE TABLE outdated (location TEXT, path TEXT, PRIMARY KEY (location, path));
INSERT INTO databases VALUES ('default', 'default database', '.');
)";

std::vector<std::string> first_column(const std::vector<Sqlite::Row>& rows) {
  std::vector<std::string> values;
  values.reserve(rows.size());
  for (const Sqlite::Row& row : rows) values.push_back(row[0]);
  return values;
}

template <class Entry>
auto maps_of(Entry& table) {
  return std::array{std::pair{"option", &table.options}, std::pair{"property", &table.properties}};
}

template <class Entry>
auto lists_of(Entry& table) {
  return std::array{std::pair{"bucket", &table.buckets.columns}, std::pair{"sort", &table.sort_by},
                    std::pair{"output", &table.view.outputs}};
}

void read_details(Sqlite& store, TableEntry& table) {
  const Sqlite::Row key{table.name.database, table.name.name};
  for (const Sqlite::Row& row :
       store.run("SELECT column_name, type, comment, max_length, default_text FROM columns "
                 "WHERE db = ? AND name = ? ORDER BY position",
                 key)) {
    table.columns.push_back({row[0], row[1].empty() ? DataType() : DataType::parse(row[1]), row[2],
                             leading_number<int>(row[3]), row[4]});
  }
  for (const Sqlite::Row& row :
       store.run("SELECT part, key, value FROM details WHERE db = ? AND name = ? ORDER BY position",
                 key)) {
    for (const auto& [part, map] : maps_of(table)) {
      if (row[0] == part) map->emplace(row[1], row[2]);
    }
    for (const auto& [part, list] : lists_of(table)) {
      if (row[0] == part) list->push_back(row[2]);
    }
  }
  const bool is_view = table.kind == TableEntry::Kind::view;
  if (table.kind > TableEntry::Kind::view || table.partition_columns >= table.columns.size() ||
      (is_view && table.view.outputs.size() != table.columns.size()))
    throw Error(ErrorCode::bad_data, "the catalog's entry is damaged for " + table.name.text());
}

// A view is translated again at each use, so a type that has no DDL need not be kept.
std::string stored_type(const ColumnEntry& column) {
  try {
    if (DataType::parse(column.type.text()) == column.type) return column.type.text();
  } catch (const Error&) {
    // It is a null or an interval, or holds one.
  }
  return "";
}

void write_details(Sqlite& store, const TableEntry& table) {
  const auto& [db, name] = table.name;
  int position = 0;
  for (const ColumnEntry& column : table.columns) {
    store.run("INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
              {db, name, std::to_string(++position), column.name, stored_type(column),
               column.comment, std::to_string(column.max_length), column.default_text});
  }
  const auto add = [&](const char* part, const std::string& key, const std::string& value) {
    store.run("INSERT INTO details VALUES (?, ?, ?, ?, ?, ?)",
              {table.name.database, table.name.name, part, std::to_string(++position), key, value});
  };
  for (const auto& [part, map] : maps_of(table)) {
    for (const auto& [key, value] : *map) add(part, key, value);
  }
  for (const auto& [part, list] : lists_of(table)) {
    for (const std::string& value : *list) add(part, "", value);
  }
}

}  // namespace

void refuse_existing(const TableName& name) {
  refuse_statement(fmt::format("the table or view {} exists already", name.text()));
}

bool Metastore::has_schema(Sqlite& file) const {
  const int version = leading_number<int>(file.run("PRAGMA user_version").at(0).at(0));
  if (version == 0 || version == kCatalogVersion) return version != 0;
  throw Error(
      ErrorCode::unsupported,
      fmt::format("the catalog in {} has format {}, and this faro reads {}; use a newer one",
                  quote_if_needed(folder_), version, kCatalogVersion));
}

Sqlite& Metastore::store() {
  if (!file_ && !folder_.empty() && std::filesystem::exists(folder_ + kCatalogFile)) {
    // Another process may be about to fill it.
    if (Sqlite file(folder_ + kCatalogFile); has_schema(file)) file_ = std::move(file);
  }
  if (file_) return *file_;
  if (!empty_) empty_.emplace(":memory:").run_script(kCatalogSchema);
  return *empty_;
}

bool Metastore::is_writable() { return !store().read_only() && file_; }

const std::string& Metastore::create() {
  if (file_) return folder_;
  if (folder_.empty())
    refuse_statement(
        fmt::format("the warehouse is not local, so set {} to a local folder", kCatalogFolder.key));
  make_local_file_system()->make_folder(folder_);
  Sqlite file(folder_ + kCatalogFile);
  file.write([&] {
    if (!has_schema(file))
      file.run_script(fmt::format("{} PRAGMA user_version = {}", kCatalogSchema, kCatalogVersion));
  });
  file_ = std::move(file);
  return folder_;
}

void Metastore::change(const std::function<void()>& body) {
  create();
  file_->write(body);
}

std::vector<std::string> Metastore::databases() {
  return first_column(store().run("SELECT name FROM databases ORDER BY name"));
}

std::optional<DatabaseEntry> Metastore::find_database(const std::string& name) {
  const auto rows = store().run(
      "SELECT comment, location, key IS NOT NULL, key, value FROM databases "
      "LEFT JOIN database_properties ON db = name WHERE name = ?",
      {name});
  if (rows.empty()) return std::nullopt;
  DatabaseEntry found{name, rows[0][0], rows[0][1], {}};
  for (const Sqlite::Row& row : rows) {
    if (row[2] == "1") found.properties.emplace(row[3], row[4]);
  }
  return found;
}

DatabaseEntry Metastore::database(const std::string& name) {
  if (std::optional<DatabaseEntry> found = find_database(name)) return *std::move(found);
  refuse_statement(fmt::format("there is no database {}; SHOW DATABASES lists them", quote(name)));
}

void Metastore::put(const DatabaseEntry& database) {
  change([&] {
    file_->run(
        "INSERT INTO databases VALUES (?1, ?2, ?3) "
        "ON CONFLICT DO UPDATE SET comment = ?2, location = ?3",
        {database.name, database.comment, database.location});
    file_->run("DELETE FROM database_properties WHERE db = ?", {database.name});
    for (const auto& [key, value] : database.properties)
      file_->run("INSERT INTO database_properties VALUES (?, ?, ?)", {database.name, key, value});
  });
}

void Metastore::remove_database(const std::string& name) {
  change([&] {
    if (const auto left = tables(name); !left.empty())
      refuse_statement(fmt::format("the database {} still has {}; add CASCADE to drop all of it",
                                   name, left[0]));
    file_->run("DELETE FROM databases WHERE name = ?", {name});
  });
}

std::vector<std::string> Metastore::tables(const std::string& database) {
  return first_column(
      store().run("SELECT name FROM tables WHERE db = ? ORDER BY name", {database}));
}

std::optional<TableEntry> Metastore::find(const TableName& name) {
  std::optional<TableEntry> found;
  Sqlite& from = store();
  from.read([&] {
    for (const Sqlite::Row& row :
         from.run("SELECT kind, revision, comment, partition_columns, format, location, buckets, "
                  "view_text, view_database, view_time_zone FROM tables WHERE db = ? AND name = ?",
                  {name.database, name.name})) {
      found = {.name = name,
               .kind = static_cast<TableEntry::Kind>(leading_number<int>(row[0])),
               .revision = row[1],
               .comment = row[2],
               .partition_columns = leading_number<std::size_t>(row[3]),
               .format = row[4],
               .location = row[5],
               .buckets = {leading_number<int>(row[6]), {}},
               .view = {row[7], row[8], row[9], {}, {}}};
      read_details(from, *found);
    }
  });
  return found;
}

void Metastore::put(const TableEntry& table) {
  change([&] {
    database(table.name.database);
    file_->run("DELETE FROM tables WHERE db = ? AND name = ?",
               {table.name.database, table.name.name});
    file_->run("INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               {table.name.database, table.name.name, std::to_string(static_cast<int>(table.kind)),
                random_hex(12), table.comment, std::to_string(table.partition_columns),
                table.format, table.location, std::to_string(table.buckets.count), table.view.text,
                table.view.database, table.view.time_zone});
    write_details(*file_, table);
  });
}

void Metastore::add(const TableEntry& table) {
  change([&] {
    if (find(table.name)) refuse_existing(table.name);
    put(table);
  });
}

void Metastore::remove(const TableName& name) {
  change([&] {
    file_->run("DELETE FROM tables WHERE db = ? AND name = ?", {name.database, name.name});
    file_->run("DELETE FROM partitions WHERE db = ? AND name = ?", {name.database, name.name});
  });
}

std::optional<TableName> Metastore::table_within(const std::string& location,
                                                 const TableName& except) {
  // The character after a slash is 0.
  const auto rows = store().run(
      "SELECT db, name FROM tables WHERE (location = ?1 OR location > ?1 || '/' AND "
      "location < ?1 || '0') AND (db, name) != (?2, ?3) LIMIT 1",
      {location, except.database, except.name});
  if (rows.empty()) return std::nullopt;
  return TableName{rows[0][0], rows[0][1]};
}

std::vector<std::string> Metastore::partitions(const TableName& name) {
  return first_column(
      store().run("SELECT folder FROM partitions WHERE db = ? AND name = ? ORDER BY folder",
                  {name.database, name.name}));
}

void Metastore::change_partitions(const TableName& name, const std::vector<std::string>& removed,
                                  const std::vector<std::string>& added) {
  change([&] {
    for (const std::string& folder : removed)
      file_->run("DELETE FROM partitions WHERE db = ? AND name = ? AND folder = ?",
                 {name.database, name.name, folder});
    for (const std::string& folder : added)
      file_->run("INSERT OR IGNORE INTO partitions VALUES (?, ?, ?)",
                 {name.database, name.name, folder});
  });
}

std::vector<std::string> Metastore::littered_locations() {
  return first_column(
      store().run("SELECT location FROM writes UNION SELECT location FROM outdated"));
}

Litter Metastore::litter(const std::string& location) {
  Litter found;
  Sqlite& from = store();
  from.read([&] {
    for (const Sqlite::Row& row :
         from.run("SELECT job, whole_if_failed FROM writes WHERE location = ?", {location}))
      found = {row[0], {}, row[1] == "1"};
    for (const Sqlite::Row& row :
         from.run("SELECT path FROM outdated WHERE location = ?", {location}))
      found.paths.insert(row[0]);
  });
  return found;
}

void Metastore::put(const std::string& location, const Litter& litter) {
  change([&] {
    file_->run("DELETE FROM writes WHERE location = ?", {location});
    file_->run("DELETE FROM outdated WHERE location = ?", {location});
    if (!litter.job.empty())
      file_->run("INSERT INTO writes VALUES (?, ?, ?)",
                 {location, litter.job, litter.whole_if_failed ? "1" : "0"});
    for (const std::string& path : litter.paths)
      file_->run("INSERT INTO outdated VALUES (?, ?)", {location, path});
  });
}

}  // namespace faro::sql
