#pragma once

#include "run/chunk_nodes.h"

namespace faro::sql {

/// Gives the rows of a chunk node in their order. They wait in a shuffle, and come to the driver a
/// few megabytes at a time.
std::unique_ptr<ChunkSource> stream_chunks(SessionState& session,
                                           const std::shared_ptr<RddNode>& chunks,
                                           const Columns& columns);

}  // namespace faro::sql
