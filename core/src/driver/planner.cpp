#include "driver/planner.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace faro {
namespace {

struct StageNodes {
  std::vector<const RddNode*> nodes;
  std::unordered_map<const RddNode*, std::uint32_t> indexes;
};

StageNodes stage_nodes(const RddNode& last) {
  StageNodes stage{{&last}, {{&last, 0}}};
  for (std::size_t next = 0; next < stage.nodes.size(); ++next) {
    for (const auto& parent : stage.nodes[next]->parents) {
      if (stage.indexes.try_emplace(parent.get(), stage.nodes.size()).second)
        stage.nodes.push_back(parent.get());
    }
  }
  return stage;
}

}  // namespace

StageInputs stage_inputs(const RddNode& last) {
  StageInputs inputs;
  for (const RddNode* node : stage_nodes(last).nodes) {
    inputs.source_bytes += node->input_bytes;
    inputs.shuffles.insert(inputs.shuffles.end(), node->shuffles.begin(), node->shuffles.end());
  }
  std::ranges::sort(inputs.shuffles, {}, &Shuffle::id);
  inputs.shuffles.erase(std::ranges::unique(inputs.shuffles).begin(), inputs.shuffles.end());
  return inputs;
}

StagePlan plan_stage(StageId stage, const RddNode& last, const Shuffle* output) {
  const StageNodes graph = stage_nodes(last);
  StagePlan plan{stage};
  plan.nodes.reserve(graph.nodes.size());
  for (const RddNode* node : graph.nodes) {
    PlanNode& planned =
        plan.nodes.emplace_back(PlanNode{node->id, node->partitions, node->compute});
    for (const auto& parent : node->parents)
      planned.parents.push_back(graph.indexes.at(parent.get()));
    for (const auto& shuffle : node->shuffles) planned.shuffles.push_back(shuffle->id);
  }
  if (output != nullptr)
    plan.output = {output->id, output->placement->partitions, output->placement->router};
  return plan;
}

void prepare_placements(const RddNode& last) {
  std::vector<Shuffle*> shuffles;
  std::unordered_set<const Shuffle*> seen;
  const auto add_inputs = [&](const RddNode& node) {
    for (const auto& shuffle : stage_inputs(node).shuffles) {
      if (!shuffle->lineage_prepared && seen.insert(shuffle.get()).second)
        shuffles.push_back(shuffle.get());
    }
  };
  add_inputs(last);
  for (std::size_t next = 0; next < shuffles.size(); ++next) add_inputs(*shuffles[next]->writer);

  // A shuffle is made after all that it reads.
  std::ranges::sort(shuffles, {}, &Shuffle::id);
  for (Shuffle* shuffle : shuffles) {
    shuffle->placement->make_ready();
    shuffle->lineage_prepared = true;
  }
}

}  // namespace faro
