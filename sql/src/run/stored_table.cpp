#include "run/stored_table.h"

#include <algorithm>

namespace faro::sql {

StoredTable::StoredTable(SessionState& session, Columns columns, Maker make, Routing routing,
                         std::uint32_t partitions)
    : context_(&session.context()),
      columns_(std::move(columns)),
      shipped_(ShippedColumns::of(session, columns_)),
      routing_(std::move(routing)),
      partitions_(partitions),
      make_(std::move(make)) {}

bool StoredTable::write() {
  if (shuffle_) return false;
  auto shuffle = shuffle_chunks(*context_, make_(), shipped_, routing_, partitions_);
  const std::vector<MapStatus> maps = context_->run_map_stage(shuffle);
  rows_ = 0;
  for (const MapStatus& map : maps) {
    rows_ += map.rows;
    bytes_ += map.raw_bytes;
  }
  shuffle_ = std::move(shuffle);
  make_ = nullptr;
  return true;
}

std::unique_ptr<ChunkSource> StoredTable::open(std::size_t split,
                                               std::span<const std::size_t> columns,
                                               const ScanScope&) const {
  if (!shuffle_) throw Error(ErrorCode::failed, "a stored table was read before it was written");
  return collect_chunks(*context_, shuffled_chunks(*context_, shuffle_, shipped_, partitions_),
                        shipped_, columns_, {static_cast<std::uint32_t>(split)}, columns);
}

void write_stored_tables(SessionState& session, const std::string& statement) {
  Connection& connection = session.connection();
  std::vector<std::shared_ptr<Table>> tables = connection.database().tables();
  const auto waits = [](const std::shared_ptr<Table>& table) {
    const auto* stored = dynamic_cast<StoredTable*>(table.get());
    return stored != nullptr && !stored->shuffle();
  };
  if (std::ranges::none_of(tables, waits)) return;
  // DuckDB cannot tell the tables of a statement that it makes several of.
  if (connection.statement_type(statement) != DUCKDB_STATEMENT_TYPE_MULTI) {
    tables.clear();
    for (const auto& [id, table] : connection.tables_of(statement)) tables.push_back(table);
  }
  for (const auto& table : tables) {
    if (waits(table)) dynamic_cast<StoredTable&>(*table).write();
  }
}

}  // namespace faro::sql
