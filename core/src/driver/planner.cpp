#include "driver/planner.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace faro {
namespace {

struct StageNodes {
  std::vector<const RddNode*> nodes;
  std::unordered_map<const RddNode*, std::uint32_t> indexes;
};

// Leaves out the RDDs that are whole in `caches`, and what only they lead to.
StageNodes stage_nodes(const RddNode& last, const CacheDirectory* caches = nullptr) {
  StageNodes stage{{&last}, {{&last, 0}}};
  for (std::size_t next = 0; next < stage.nodes.size(); ++next) {
    for (const auto& parent : stage.nodes[next]->parents) {
      if (caches != nullptr && caches->complete(parent->id)) continue;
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

std::vector<ParentPartition> parent_partitions(const RddNode& node, std::uint32_t partition) {
  if (node.reads) return node.reads(partition);
  std::vector<ParentPartition> same;
  same.reserve(node.parents.size());
  for (std::uint32_t parent = 0; parent < node.parents.size(); ++parent)
    same.push_back({parent, partition});
  return same;
}

bool has_large_arguments(const RddNode& node) {
  std::size_t bytes = 0;
  for (const Bytes& argument : node.compute.arguments) bytes += argument.size();
  return bytes > 256 * kKiB;
}

}  // namespace

StageInputs stage_inputs(const RddNode& last) { return inputs_of(stage_nodes(last)); }

std::vector<std::shared_ptr<RddNode>> stage_ancestors(const RddNode& last) {
  std::vector<std::shared_ptr<RddNode>> ancestors;
  for (const RddNode* node : stage_nodes(last).nodes)
    ancestors.insert(ancestors.end(), node->parents.begin(), node->parents.end());
  return ancestors;
}

std::vector<std::shared_ptr<Shuffle>> uncached_shuffles(const RddNode& last,
                                                        const CacheDirectory& caches) {
  return inputs_of(stage_nodes(last, &caches)).shuffles;
}

std::vector<ExecutorId> near_executors(const RddNode& last, std::uint32_t partition,
                                       const CacheDirectory& caches) {
  using Place = std::pair<const RddNode*, std::uint32_t>;
  std::vector<Place> places{{&last, partition}};
  std::set<Place> seen;
  std::vector<ExecutorId> near;
  for (std::size_t next = 0; next < places.size() && near.empty(); ++next) {
    const auto [node, index] = places[next];
    if (const std::optional<CachePlan> cache = caches.plan(node->id)) {
      for (const Holder& holder : caches.holders({cache->id, index}))
        near.push_back(holder.executor);
    }
    for (const ParentPartition read : parent_partitions(*node, index)) {
      const Place place(node->parents.at(read.parent).get(), read.partition);
      if (seen.insert(place).second && place.second < place.first->partitions)
        places.push_back(place);
    }
  }
  return near;
}

StagePlan plan_stage(StageId stage, const RddNode& last, const Shuffle* output,
                     const CacheDirectory& caches, bool accumulates, bool withhold) {
  const StageNodes graph = stage_nodes(last);
  std::optional<StageNodes> uncached;
  StagePlan plan{stage};
  plan.nodes.reserve(graph.nodes.size());
  for (const RddNode* node : graph.nodes) {
    PlanNode& planned =
        plan.nodes.emplace_back(PlanNode{node->id, node->partitions, {node->compute.function}});
    if (withhold && has_large_arguments(*node)) {
      if (!uncached) uncached = stage_nodes(last, &caches);
      planned.withheld = !uncached->indexes.contains(node);
    }
    if (!planned.withheld) planned.compute = node->compute;
    for (const auto& parent : node->parents)
      planned.parents.push_back(graph.indexes.at(parent.get()));
    for (const auto& shuffle : node->shuffles) planned.shuffles.push_back(shuffle->id);
    planned.cache = caches.plan(node->id);
    planned.ordered = node->ordered;
    planned.sorted_by_hash =
        node->ordered && node->reorders && node->placement && !node->checkpointed;
    // Reading a checkpoint must not replace the updates of the function that it stands for.
    planned.accumulates = accumulates && !node->checkpointed;
  }
  if (output != nullptr)
    plan.output = {output->id, output->placement->partitions, output->placement->router};
  return plan;
}

void prepare_placements(const RddNode& last, std::mutex& lineage) {
  std::vector<std::shared_ptr<Shuffle>> shuffles;
  std::unordered_set<const Shuffle*> seen;
  const auto add_inputs = [&](const RddNode& node) {
    for (const auto& shuffle : stage_inputs(node).shuffles) {
      if (!shuffle->lineage_prepared && seen.insert(shuffle.get()).second)
        shuffles.push_back(shuffle);
    }
  };
  std::unique_lock walking(lineage);
  add_inputs(last);
  for (std::size_t next = 0; next < shuffles.size(); ++next) add_inputs(*shuffles[next]->writer);
  walking.unlock();

  // A shuffle is made after all that it reads.
  std::ranges::sort(shuffles, {}, &Shuffle::id);
  for (const std::shared_ptr<Shuffle>& shuffle : shuffles) {
    shuffle->placement->make_ready();
    shuffle->lineage_prepared = true;
  }
}

}  // namespace faro
