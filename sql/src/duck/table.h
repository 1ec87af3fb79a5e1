#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "duck/chunk.h"
#include "faro/base/cancel.h"
#include "faro/base/memory.h"

namespace faro::sql {

/// What a scan may use. It outlives the scan.
struct ScanScope {
  MemoryBudget& memory;  ///< Several threads may use it at once.
  const CancelFlag& cancel;
};

/// Rows that faro gives to DuckDB, which reads them as `faro_table(ID)`. It is shared between
/// threads.
class Table {
 public:
  virtual ~Table() = default;

  virtual const Columns& columns() const = 0;
  /// A guess, by which DuckDB orders its joins.
  virtual std::uint64_t estimated_rows() const = 0;
  /// How many parts it has. They are read in their order, or at once where no order matters.
  virtual std::size_t splits() const = 0;
  /// The rows of one split, with these columns. There is at least one, and none comes twice.
  virtual std::unique_ptr<ChunkSource> open(std::size_t split, std::span<const std::size_t> columns,
                                            const ScanScope& scope) const = 0;
};

using TableId = std::int64_t;

/// Such as "faro_table(7)".
std::string table_sql(TableId id);

/// A table of one split, which can be read once. The source outlives it.
std::shared_ptr<Table> table_of(ChunkSource& source, Columns columns);

}  // namespace faro::sql
