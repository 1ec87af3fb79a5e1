#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "faro/core/rdd_node.h"
#include "messages.h"

/// Walks over the graph. None recurses, and each visits a node once, however many paths lead to it.
namespace faro {

/// What the stage that ends in a node reads.
struct StageInputs {
  std::vector<std::shared_ptr<Shuffle>> shuffles;
  std::uint64_t source_bytes = 0;
};
StageInputs stage_inputs(const RddNode& last);

/// `output` is null for the last stage of a job.
StagePlan plan_stage(StageId stage, const RddNode& last, const Shuffle* output);

/// Readies the placement of each shuffle in a lineage, the earliest first. That may run jobs.
void prepare_placements(const RddNode& last);

}  // namespace faro
