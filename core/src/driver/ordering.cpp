#include "driver/ordering.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "driver/dag_scheduler.h"
#include "driver/driver.h"

namespace faro {
namespace {

// Returns the nodes that were not ordered before, each after those that it reads. A shuffle's
// writer is left out, since it is made after its reader.
std::vector<RddNode*> mark_ordered(RddNode& last) {
  std::vector<RddNode*> marked;
  const auto mark = [&](RddNode& node) {
    if (!std::exchange(node.ordered, true)) marked.push_back(&node);
  };
  mark(last);
  for (std::size_t next = 0; next < marked.size(); ++next) {
    const RddNode& node = *marked[next];
    for (const auto& parent : node.parents) mark(*parent);
    for (const auto& shuffle : node.shuffles) {
      shuffle->writer->ordered = true;
      mark(*shuffle->writer->parents.at(0));
    }
  }
  std::ranges::sort(marked, {}, &RddNode::id);
  return marked;
}

}  // namespace

std::vector<OrderSource> order_sources(const RddNode& last) {
  std::set<OrderSource> sources;
  std::vector<const RddNode*> nodes{&last};
  std::unordered_set<const RddNode*> seen{&last};
  const auto visit = [&](const std::shared_ptr<RddNode>& node) {
    if (seen.insert(node.get()).second) nodes.push_back(node.get());
  };
  while (!nodes.empty()) {
    const RddNode& node = *nodes.back();
    nodes.pop_back();
    if (node.checkpointed) {
      sources.insert(node.order_sources.begin(), node.order_sources.end());
    } else if (node.reorders) {
      sources.insert({node.id, {}});
    } else {
      for (const auto& parent : node.parents) visit(parent);
      for (const auto& shuffle : node.shuffles) visit(shuffle->writer->parents.at(0));
    }
  }
  return {sources.begin(), sources.end()};
}

void Driver::keep_order(const std::shared_ptr<RddNode>& node) {
  post([this, node] { scheduler_.keep_order(*node, RddId(next_rdd_)); });
}

// Shuffle outputs and cached blocks that were made in another order cannot be mixed with those that
// a recovery would now make, so they go at once.
void DagScheduler::keep_order(RddNode& last, RddId now) {
  std::unordered_set<const RddNode*> reordered;
  for (RddNode* node : mark_ordered(last)) {
    const auto outdates = [&](const auto& input) { return input->reordered_at > node->id; };
    bool changes = node->reorders && !node->checkpointed;
    changes |= std::ranges::any_of(node->parents, outdates);
    for (const auto& shuffle : node->shuffles) {
      if (!shuffle->writer->reorders && !outdates(shuffle->writer->parents.at(0))) continue;
      changes = true;
      drop_outputs(shuffle->id);
    }
    if (!changes) continue;
    node->reordered_at = now;
    reordered.insert(node);
  }
  if (reordered.empty()) return;
  caches_.renew_if([&](const RddNode& node) { return reordered.contains(&node); });
  changed_ = true;
  refresh();
}

// The outputs' checksums stay, so that other readers are rolled back if the new rows differ.
void DagScheduler::drop_outputs(ShuffleId shuffle) {
  for (const OutputId output : outputs_->lose_all(shuffle)) tasks_.broadcast(DropOutput{output});
  if (const auto stage = map_stages_.find(shuffle); stage != map_stages_.end())
    close(stage->second, false);
}

}  // namespace faro
