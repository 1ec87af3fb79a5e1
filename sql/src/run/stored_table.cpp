#include "run/stored_table.h"

namespace faro::sql {

StoredTable::StoredTable(SessionState& session, Columns columns, Maker make, Route route,
                         std::uint32_t partitions)
    : context_(&session.context()),
      columns_(std::move(columns)),
      shipped_(ShippedColumns::of(session, columns_)),
      route_(route),
      partitions_(partitions),
      make_(std::move(make)) {}

bool StoredTable::write() {
  if (shuffle_) return false;
  auto shuffle = shuffle_chunks(*context_, make_(), shipped_, route_, partitions_);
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

}  // namespace faro::sql
