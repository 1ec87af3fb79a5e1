#include "driver/cache_directory.h"

#include <algorithm>

namespace faro {
namespace {

bool has(const std::vector<ExecutorId>& list, ExecutorId executor) {
  return std::ranges::find(list, executor) != list.end();
}

}  // namespace

void CacheDirectory::add(const std::shared_ptr<RddNode>& node, StorageLevel level,
                         FunctionId kernels) {
  remove(node->id);
  const CacheId id(next_cache_++);
  const std::lock_guard lock(mutex_);
  ids_[node->id] = id;
  caches_[id] = {node, {id, level, kernels}, node->partitions};
}

void CacheDirectory::remove(RddId rdd) {
  const auto id = ids_.extract(rdd);
  if (!id) return;
  for (const auto& [executor, address] : executors_)
    backend_->send(executor, encode(DropBlocks{id.mapped()}));
  ++version_;
  const std::lock_guard lock(mutex_);
  caches_.erase(id.mapped());
}

void CacheDirectory::renew_if(const std::function<bool(const RddNode&)>& stale) {
  std::vector<std::pair<std::shared_ptr<RddNode>, CacheSpec>> renewed;
  for (const auto& [id, cache] : caches_) {
    if (auto node = cache.node.lock(); node && stale(*node))
      renewed.emplace_back(std::move(node), cache.spec);
  }
  for (const auto& [node, spec] : renewed) add(node, spec.level, spec.kernels);
}

void CacheDirectory::add_executor(ExecutorId executor, const Address& address) {
  {
    const std::lock_guard lock(mutex_);
    executors_[executor] = address;
  }
  replicate_all();
}

void CacheDirectory::remove_executor(ExecutorId executor) {
  for (auto& [id, cache] : caches_) {
    for (auto& [partition, copies] : cache.partitions) {
      set_holder(cache, copies, executor, false);
      std::erase(copies.coming, executor);
    }
  }
  std::erase_if(copying_, [&](const auto& entry) { return entry.second == executor; });
  {
    const std::lock_guard lock(mutex_);
    executors_.erase(executor);
  }
  replicate_all();
}

void CacheDirectory::drop_blocks_of(ExecutorId executor) {
  for (auto& [id, cache] : caches_) {
    for (auto& [partition, copies] : cache.partitions) set_holder(cache, copies, executor, false);
    backend_->send(executor, encode(DropBlocks{id}));
  }
  replicate_all();
}

void CacheDirectory::note(ExecutorId reporter, const BlockNews& news) {
  if (!executors_.contains(news.holder)) return;
  const auto found = caches_.find(news.key.cache);
  // The holder must drop a block whose cache is gone, or that another executor could not read.
  if (news.present ? found == caches_.end() : news.holder != reporter)
    backend_->send(news.holder, encode(DropBlocks{news.key.cache, news.key.partition}));
  if (found == caches_.end()) return;

  Cache& cache = found->second;
  std::unique_lock lock(mutex_);
  Copies& copies = cache.partitions[news.key.partition];
  lock.unlock();
  set_holder(cache, copies, news.holder, news.present);
  if (news.present) replicate(cache, news.key.partition, copies);
}

void CacheDirectory::note(const Copied& copied) {
  if (copying_.erase(copied.ticket) == 0) return;
  const auto& [key, holder, present] = copied.block;
  const auto found = caches_.find(key.cache);
  if (found == caches_.end()) return note(holder, copied.block);
  // A failed copy is not retried here: among executors without room, that would never end.
  Copies& copies = found->second.partitions.at(key.partition);
  std::erase(copies.coming, holder);
  if (present) set_holder(found->second, copies, holder, true);
}

void CacheDirectory::set_holder(Cache& cache, Copies& copies, ExecutorId holder, bool present) {
  if (has(copies.holders, holder) == present) return;
  const std::lock_guard lock(mutex_);
  const bool was_complete = cache.missing == 0;
  if (present) {
    if (copies.holders.empty()) --cache.missing;
    copies.holders.push_back(holder);
  } else {
    std::erase(copies.holders, holder);
    if (copies.holders.empty()) ++cache.missing;
  }
  if (was_complete != (cache.missing == 0)) ++version_;
}

// The replicas go to the executors that follow the first holder, which spreads them evenly.
void CacheDirectory::replicate(const Cache& cache, std::uint32_t partition, Copies& copies) {
  if (copies.holders.empty()) return;
  const auto source = executors_.find(copies.holders.front());
  auto target = source;
  while (copies.holders.size() + copies.coming.size() < replication(cache.spec.level)) {
    if (++target == executors_.end()) target = executors_.begin();
    if (target == source) return;
    if (has(copies.holders, target->first) || has(copies.coming, target->first)) continue;
    copies.coming.push_back(target->first);
    copying_[next_ticket_] = target->first;
    backend_->send(
        target->first,
        encode(CopyBlock{
            next_ticket_++, {cache.spec.id, partition}, cache.spec.level, source->second}));
  }
}

void CacheDirectory::replicate_all() {
  for (auto& [id, cache] : caches_) {
    for (auto& [partition, copies] : cache.partitions) replicate(cache, partition, copies);
  }
}

std::optional<CacheSpec> CacheDirectory::spec(RddId rdd) const {
  const auto id = ids_.find(rdd);
  if (id == ids_.end()) return std::nullopt;
  return caches_.at(id->second).spec;
}

bool CacheDirectory::complete(RddId rdd) const {
  const auto id = ids_.find(rdd);
  return id != ids_.end() && caches_.at(id->second).missing == 0;
}

std::vector<Holder> CacheDirectory::holders(CacheKey key) const {
  const std::lock_guard lock(mutex_);
  std::vector<Holder> found;
  const auto cache = caches_.find(key.cache);
  if (cache == caches_.end()) return found;
  const auto copies = cache->second.partitions.find(key.partition);
  if (copies == cache->second.partitions.end()) return found;
  for (const ExecutorId holder : copies->second.holders)
    found.push_back({holder, executors_.at(holder)});
  return found;
}

}  // namespace faro
