#include <algorithm>
#include <unordered_set>

#include "driver/dag_scheduler.h"
#include "driver/driver.h"
#include "faro/core/ops/partitions.h"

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

void detail::keep_order(Context& context, const Node& node) { context.driver().keep_order(node); }

void Driver::keep_order(const std::shared_ptr<RddNode>& node) {
  post([this, node] { scheduler_.keep_order(*node); });
}

// Shuffle outputs and cached blocks that were made in another order cannot be mixed with those that
// a recovery would now make, so they go at once.
void DagScheduler::keep_order(RddNode& last) {
  std::unordered_set<const RddNode*> reordered;
  const auto is_reordered = [&](const auto& node) { return reordered.contains(node.get()); };
  for (const RddNode* node : mark_ordered(last)) {
    bool changes = node->reorders && !node->checkpointed;
    changes |= std::ranges::any_of(node->parents, is_reordered);
    for (const auto& shuffle : node->shuffles) {
      if (!shuffle->writer->reorders && !is_reordered(shuffle->writer->parents.at(0))) continue;
      changes = true;
      drop_outputs(shuffle->id);
    }
    if (changes) reordered.insert(node);
  }
  if (reordered.empty()) return;
  caches_.renew_if([&](const RddNode& node) { return reordered.contains(&node); });
  changed_ = true;
  refresh();
}

// Their checksums stay, so that other readers are rolled back if the new rows differ.
void DagScheduler::drop_outputs(ShuffleId shuffle) {
  for (const OutputId output : outputs_->lose_all(shuffle)) tasks_.broadcast(DropOutput{output});
  if (const auto stage = map_stages_.find(shuffle); stage != map_stages_.end())
    close(stage->second, false);
}

}  // namespace faro
