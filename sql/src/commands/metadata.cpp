#include "commands/metadata.h"

#include "catalog/catalog.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

std::vector<ListedColumn> listed_columns(const Named& named) {
  std::vector<ListedColumn> columns;
  for (ColumnEntry& column : named.columns())
    columns.push_back({std::move(column.name), std::move(column.type), std::move(column.comment)});
  return columns;
}

}  // namespace

std::vector<std::string> list_databases(SessionState& session) {
  const auto locked = session.lock();
  return Warehouse(session).metastore().databases();
}

std::vector<ListedTable> list_tables(SessionState& session, const std::string& database) {
  const auto locked = session.lock();
  const std::string lower = to_lower(database);
  std::vector<ListedTable> tables;
  if (lower.empty() || lower == kGlobalTemp) {
    for (const auto& [name, view] :
         (lower.empty() ? session.views() : session.global_views()).all())
      tables.push_back({lower, name, true, true, "", listed_columns({{}, view})});
    return tables;
  }
  Warehouse warehouse(session);
  for (const std::string& name : warehouse.metastore().tables(lower)) {
    if (const std::optional<TableEntry> entry = warehouse.metastore().find({lower, name}))
      tables.push_back({lower, name, entry->kind == TableEntry::Kind::view, false, entry->comment,
                        listed_columns({{}, nullptr, entry})});
  }
  return tables;
}

}  // namespace faro::sql
