#pragma once

#include <functional>

#include "run/chunk_nodes.h"

namespace faro::sql {

/// The driver's view of rows in a shuffle: an exchange of a query, or a table of `store`. Each
/// partition is a split.
class StoredTable final : public Table {
 public:
  /// Gives a chunk node. It is called once, when the rows are first needed.
  using Maker = std::function<std::shared_ptr<RddNode>()>;

  /// The session outlives every use of it. `columns` are without the one that routes.
  StoredTable(SessionState& session, Columns columns, Maker make, Routing routing,
              std::uint32_t partitions);

  /// Runs the maps, unless they have run. Returns whether it did.
  bool write();
  /// Null before `write`.
  const std::shared_ptr<Shuffle>& shuffle() const { return shuffle_; }
  const ShippedColumns& shipped_columns() const { return shipped_; }
  /// Before compression, or 0 before `write`.
  std::uint64_t bytes() const { return bytes_; }

  const Columns& columns() const override { return columns_; }
  std::uint64_t estimated_rows() const override { return rows_; }
  std::size_t splits() const override { return partitions_; }
  /// For a query that must run in the driver: a job brings the split there. It comes after `write`.
  std::unique_ptr<ChunkSource> open(std::size_t split, std::span<const std::size_t> columns,
                                    const ScanScope& scope) const override;

 private:
  Context* context_;
  Columns columns_;
  ShippedColumns shipped_;
  Routing routing_;
  std::uint32_t partitions_;
  // The session's lock guards these.
  Maker make_;
  std::shared_ptr<Shuffle> shuffle_;
  std::uint64_t rows_ = kMiB;
  std::uint64_t bytes_ = 0;
};

/// It comes before the driver's database runs a statement that may read stored tables. The caller
/// holds the session's lock.
void write_stored_tables(SessionState& session, const std::string& statement);

}  // namespace faro::sql
