#include "rdd/lineage.h"

#include <algorithm>

namespace faro {

StageNodes stage_nodes(const RddNode& last, const std::function<bool(const RddNode&)>& skip) {
  StageNodes stage{{&last}, {{&last, 0}}};
  for (std::size_t next = 0; next < stage.nodes.size(); ++next) {
    for (const auto& parent : stage.nodes[next]->parents) {
      if (skip && skip(*parent)) continue;
      if (stage.indexes.try_emplace(parent.get(), stage.nodes.size()).second)
        stage.nodes.push_back(parent.get());
    }
  }
  return stage;
}

StageInputs inputs_of(const StageNodes& stage) {
  StageInputs inputs;
  for (const RddNode* node : stage.nodes) {
    inputs.source_bytes += node->input_bytes;
    inputs.shuffles.insert(inputs.shuffles.end(), node->shuffles.begin(), node->shuffles.end());
  }
  std::ranges::sort(inputs.shuffles, {}, &Shuffle::id);
  inputs.shuffles.erase(std::ranges::unique(inputs.shuffles).begin(), inputs.shuffles.end());
  return inputs;
}

StageInputs stage_inputs(const RddNode& last) { return inputs_of(stage_nodes(last)); }

std::vector<std::shared_ptr<RddNode>> stage_ancestors(const RddNode& last) {
  std::vector<std::shared_ptr<RddNode>> ancestors;
  for (const RddNode* node : stage_nodes(last).nodes)
    ancestors.insert(ancestors.end(), node->parents.begin(), node->parents.end());
  return ancestors;
}

}  // namespace faro
