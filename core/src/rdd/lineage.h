#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "faro/core/rdd_node.h"

namespace faro {

// Walks over one stage. None recurses, and each visits a node once, however many paths lead to it.

/// The nodes that the stage computes, the last first, and the place of each in that list.
struct StageNodes {
  std::vector<const RddNode*> nodes;
  std::unordered_map<const RddNode*, std::uint32_t> indexes;
};
/// It leaves out the nodes that `skip` holds for, and what only they lead to.
StageNodes stage_nodes(const RddNode& last, const std::function<bool(const RddNode&)>& skip = {});

/// What the stage that ends in a node reads.
struct StageInputs {
  std::vector<std::shared_ptr<Shuffle>> shuffles;
  std::uint64_t source_bytes = 0;
};
StageInputs inputs_of(const StageNodes& stage);
StageInputs stage_inputs(const RddNode& last);
/// The nodes that it computes before the last.
std::vector<std::shared_ptr<RddNode>> stage_ancestors(const RddNode& last);

}  // namespace faro
