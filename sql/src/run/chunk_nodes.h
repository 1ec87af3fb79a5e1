#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace faro::sql {

// Moving the chunks of a chunk node: into a shuffle and out of it, to the driver and from it.

/// Columns as a task gets them.
struct ShippedColumns {
  Bytes runtime;      ///< A RuntimeKey.
  std::string query;  ///< It has no rows, and these columns.

  static ShippedColumns of(SessionState& session, const Columns& columns);
};

/// The partitions of a shuffle whose route is `in_pieces`.
inline constexpr std::uint32_t kPieces = 1024;
/// The rows at which a piece is full. Later pieces are larger, so that half a billion rows fit.
constexpr std::size_t rows_in_piece(std::uint32_t piece) { return kChunkRows * (1 + piece / 2); }

/// `columns` are without the one that routes.
std::shared_ptr<Shuffle> shuffle_chunks(Context& context, const std::shared_ptr<RddNode>& chunks,
                                        const ShippedColumns& columns, const Routing& routing,
                                        std::uint32_t partitions);
/// A chunk node with the partitions of such a shuffle.
std::shared_ptr<RddNode> shuffled_chunks(Context& context, const std::shared_ptr<Shuffle>& shuffle,
                                         const ShippedColumns& columns, std::uint32_t partitions);
/// The same with a partition for each of these ranges.
std::shared_ptr<RddNode> shuffled_chunks(Context& context, const std::shared_ptr<Shuffle>& shuffle,
                                         const ShippedColumns& columns,
                                         std::span<const ShuffleRange> ranges);
/// In a task: a table of one split with the rows in that range of one of its node's shuffles.
std::shared_ptr<Table> shuffled_table(const Compute& task, std::size_t shuffle, ShuffleRange range,
                                      Columns columns, std::uint64_t rows);

/// Runs one job, and gives these columns of the rows of these partitions, in their order.
std::unique_ptr<ChunkSource> collect_chunks(Context& context,
                                            const std::shared_ptr<RddNode>& chunks,
                                            const ShippedColumns& shipped, const Columns& columns,
                                            std::vector<std::uint32_t> partitions,
                                            std::span<const std::size_t> wanted);
/// A chunk node with rows that the driver has, and keeps while the node lives.
std::shared_ptr<RddNode> driver_chunks(SessionState& session, ChunkSource& rows,
                                       const Columns& columns);

/// Pushes each chunk as a batch.
void push_chunks(ChunkSource& rows, const Compute& task, Sink& out);

/// 0, 1, ... up to `count`.
template <class T>
std::vector<T> first_numbers(std::size_t count) {
  std::vector<T> numbers(count);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = static_cast<T>(i);
  return numbers;
}

}  // namespace faro::sql
