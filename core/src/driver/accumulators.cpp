#include "driver/accumulators.h"

#include <algorithm>

#include "executor/variables.h"

namespace faro {

void Accumulators::add(SharedId id, const faro_type& type, detail::MergeFunction merge) {
  const std::lock_guard lock(mutex_);
  totals_[id] = {&type, merge, std::make_unique<Objects>(type, 1)};
}

bool Accumulators::empty() const {
  const std::lock_guard lock(mutex_);
  return totals_.empty();
}

void Accumulators::watch(const std::shared_ptr<RddNode>& last) {
  const std::lock_guard lock(mutex_);
  for (std::vector<const std::shared_ptr<RddNode>*> unvisited{&last}; !unvisited.empty();) {
    const std::shared_ptr<RddNode>& node = *unvisited.back();
    unvisited.pop_back();
    if (!watched_.try_emplace(node->id, Watched{node}).second) continue;
    for (const auto& parent : node->parents) unvisited.push_back(&parent);
  }
}

void Accumulators::count(PartitionUpdates part, Attempt attempt) {
  const std::lock_guard lock(mutex_);
  const auto watched = watched_.find(part.node);
  if (watched == watched_.end()) return;
  std::map<std::uint32_t, Counted>& partitions = watched->second.partitions;
  if (part.updates.empty() && !partitions.contains(part.partition)) return;

  Counted& counted = partitions[part.partition];
  const bool same_cache = part.kept_in && part.kept_in == counted.kept_in;
  const bool replaces = part.whole && (attempt != Attempt::lost || !same_cache);
  if (counted.whole && !replaces) return;
  counted.whole = part.whole;
  if (part.kept_in) counted.kept_in = part.kept_in;

  const Source source(part.node, part.partition);
  std::erase_if(counted.ids, [&](SharedId id) { return totals_.at(id).parts.erase(source) > 0; });
  if (attempt != Attempt::won_again && !same_cache) counted.ids.clear();
  for (auto& [id, value] : part.updates) {
    const auto total = totals_.find(id);
    if (total == totals_.end() || std::ranges::count(counted.ids, id) > 0) continue;
    total->second.parts[source] = std::move(value);
    counted.ids.push_back(id);
  }
}

void Accumulators::settle(Plans& plans) {
  const std::lock_guard lock(mutex_);
  std::erase_if(watched_, [&](const auto& entry) {
    if (!entry.second.node.expired()) return false;
    for (const auto& [partition, counted] : entry.second.partitions) {
      for (const SharedId id : counted.ids) {
        Total& total = totals_.at(id);
        const auto part = total.parts.find({entry.first, partition});
        if (part == total.parts.end()) continue;
        total.merge(total.settled->data(), decode_object(plans, *total.type, part->second)->data());
        total.parts.erase(part);
      }
    }
    return true;
  });
}

void Accumulators::add_own(SharedId id, const void* update) {
  const std::lock_guard lock(mutex_);
  const Total& total = totals_.at(id);
  total.merge(total.settled->data(), update);
}

void Accumulators::merge_into(SharedId id, Plans& plans, void* total) {
  settle(plans);
  const std::lock_guard lock(mutex_);
  const Total& kept = totals_.at(id);
  kept.merge(total, kept.settled->data());
  for (const auto& [source, part] : kept.parts)
    kept.merge(total, decode_object(plans, *kept.type, part)->data());
}

void Accumulators::reset(SharedId id) {
  const std::lock_guard lock(mutex_);
  Total& total = totals_.at(id);
  total.settled = std::make_unique<Objects>(*total.type, 1);
  total.parts.clear();
}

}  // namespace faro
