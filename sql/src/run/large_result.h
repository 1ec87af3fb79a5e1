#pragma once

#include "run/chunk_nodes.h"

namespace faro::sql {

/// Gives the rows of a chunk node in their order. They wait in a shuffle, and come to the driver a
/// few megabytes at a time.
std::unique_ptr<ChunkSource> stream_chunks(SessionState& session,
                                           const std::shared_ptr<RddNode>& chunks,
                                           const Columns& columns);

/// Like run_query, which expects small inputs to give a small result. This takes one more job on a
/// cluster, and never holds a whole result in memory.
void stream_query(SessionState& session, const Query& query,
                  const std::function<void(const Chunk&)>& take);

}  // namespace faro::sql
