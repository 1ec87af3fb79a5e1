#include "driver/accumulators.h"

#include <algorithm>

#include "executor/variables.h"

namespace faro {

void Accumulators::add(SharedId id, const faro_type& type, detail::MergeFunction merge) {
  const std::lock_guard settling(settling_);
  const std::lock_guard lock(mutex_);
  totals_[id] = {&type, merge, std::make_unique<Objects>(type, 1)};
}

void Accumulators::remove(SharedId id) {
  const std::lock_guard settling(settling_);
  grown_.erase(id);
  std::unique_lock lock(mutex_);
  const auto removed = totals_.extract(id);
  lock.unlock();
}

Accumulators::Total& Accumulators::find(SharedId id) {
  if (const auto found = totals_.find(id); found != totals_.end()) return found->second;
  throw Error(ErrorCode::invalid_argument, "an accumulator was used after its `destroy`");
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

// Records what one partition of one node added. A partition counts once however often it is
// computed, so a new part replaces the old. But a whole part is never replaced by a partial one (as
// from `take`), nor by that of a losing attempt that only filled the same cache again.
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
  // Remove the old parts. The ids that remain are of accumulators that were reset since.
  std::erase_if(counted.ids, [&](SharedId id) {
    const auto total = totals_.find(id);
    return total == totals_.end() || total->second.parts.erase(source) > 0;
  });
  // New work adds to those again. Redoing a lost output or cached block must not undo a reset.
  if (attempt != Attempt::won_again && !same_cache) counted.ids.clear();
  for (auto& [id, value] : part.updates) {
    const auto total = totals_.find(id);
    if (total == totals_.end() || std::ranges::count(counted.ids, id) > 0) continue;
    total->second.parts[source] = std::move(value);
    counted.ids.push_back(id);
  }
}

void Accumulators::settle(Plans& plans) {
  const std::lock_guard settling(settling_);
  const std::lock_guard lock(mutex_);
  std::erase_if(watched_, [&](const auto& entry) {
    if (!entry.second.node.expired()) return false;
    for (const auto& [partition, counted] : entry.second.partitions) {
      for (const SharedId id : counted.ids) {
        if (!totals_.contains(id)) continue;
        Total& total = find(id);
        const auto part = total.parts.find({entry.first, partition});
        if (part == total.parts.end()) continue;
        total.merge(total.settled->data(), decode_object(plans, *total.type, part->second)->data());
        grown_.insert(id);
        merged_bytes_ += part->second.size();
        total.parts.erase(part);
      }
    }
    return true;
  });
}

void Accumulators::spill(Plans& plans, UnnamedFile& spill_file) {
  const std::lock_guard settling(settling_);
  if (merged_bytes_ <= kVariablesInMemory) return;
  merged_bytes_ = 0;
  for (const SharedId id : std::exchange(grown_, {})) spill(find(id), plans, spill_file);
}

void Accumulators::spill(Total& total, Plans& plans, UnnamedFile& spill_file) {
  constexpr std::size_t kSmallest = 256;  // A smaller total saves less than its Item costs.
  const Plan& plan = plans.for_control(*total.type);
  Bytes bytes = encode_records(plan, total.settled->data(), 1);
  if (bytes.size() < kSmallest) return;

  // Merge with the spilled items of up to twice the size, so items stay few and rewrites rare.
  std::size_t kept = total.spilled.size();
  std::shared_ptr<Objects> merged;
  for (std::size_t size = bytes.size(); kept > 0 && total.spilled[kept - 1]->size() <= 2 * size;) {
    const UnnamedFile::Item& item = *total.spilled[--kept];
    const std::shared_ptr<Objects> older = decode_object(plans, *total.type, item.whole());
    total.merge(older->data(), merged ? merged->data() : total.settled->data());
    merged = older;
    size += item.size();
  }
  if (merged) bytes = encode_records(plan, merged->data(), 1);
  auto zero = std::make_unique<Objects>(*total.type, 1);
  std::unique_ptr<UnnamedFile::Item> item = spill_file.put(bytes);
  if (!item) return;
  total.spilled.resize(kept);
  total.spilled.push_back(std::move(item));
  total.settled = std::move(zero);
}

void Accumulators::add_own(SharedId id, const void* update) {
  const std::lock_guard settling(settling_);
  const Total& total = find(id);
  total.merge(total.settled->data(), update);
}

void Accumulators::merge_into(SharedId id, Plans& plans, void* total) {
  settle(plans);
  const std::lock_guard settling(settling_);
  const Total& kept = find(id);
  for (const auto& item : kept.spilled)
    kept.merge(total, decode_object(plans, *kept.type, item->whole())->data());
  kept.merge(total, kept.settled->data());
  const std::lock_guard lock(mutex_);
  for (const auto& [source, part] : kept.parts)
    kept.merge(total, decode_object(plans, *kept.type, part)->data());
}

void Accumulators::reset(SharedId id) {
  const std::lock_guard settling(settling_);
  Total& total = find(id);
  total.settled = std::make_unique<Objects>(*total.type, 1);
  total.spilled.clear();
  const std::lock_guard lock(mutex_);
  total.parts.clear();
}

}  // namespace faro
