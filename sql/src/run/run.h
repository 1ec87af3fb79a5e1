#pragma once

#include <functional>
#include <memory>
#include <string>

#include "faro/core/rdd_node.h"
#include "session/state.h"

namespace faro::sql {

// Running a query. A *chunk node* is an RddNode whose records are Chunks: it pushes batches of one,
// which is valid for the call.

/// Gives the query's rows to the driver in their order, perhaps on another thread.
void run_query(SessionState& session, const Query& query,
               const std::function<void(const Chunk&)>& take);

/// A chunk node whose partitions hold the query's rows, in their order. The stages before the last
/// run at once, since their sizes decide what comes after them.
std::shared_ptr<RddNode> chunk_node(SessionState& session, const Query& query);

/// Makes a table of a chunk node. Its first reader stores the rows in a shuffle, where they stay
/// while the table lives, and from which lost ones are made again.
Query store(SessionState& session, const std::shared_ptr<RddNode>& chunks, Columns columns);

/// The same with the query's rows in so many partitions: by the hash of these expressions over its
/// columns, or with none evenly. A chunk_node of a query that only filters and projects it keeps
/// them.
Query repartition(SessionState& session, const Query& query, std::uint32_t partitions,
                  const std::vector<std::string>& keys);

/// How the query would run, and why any part of it runs in one task.
std::string explain(SessionState& session, const Query& query);

}  // namespace faro::sql
