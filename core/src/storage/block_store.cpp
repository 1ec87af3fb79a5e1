#include "storage/block_store.h"

#include <algorithm>
#include <utility>

#include "faro/base/detail/numbers.h"

namespace faro {
namespace {

std::size_t part_of(std::size_t bytes, double fraction) {
  return static_cast<std::size_t>(static_cast<double>(bytes) * fraction);
}

std::size_t limit_of(const Conf& conf) {
  return static_cast<std::size_t>(conf.number(kExecutorMemory));
}

std::size_t pool_of(const Conf& conf) {
  return part_of(limit_of(conf), conf.fraction(kMemoryFraction));
}

Codec codec_if(const Setting& compress, const Registry& registry, const Conf& conf) {
  return conf.flag(compress) ? Codec(registry, conf) : Codec(registry, conf, "none");
}

}  // namespace

double storage_fraction(const Conf& conf) {
  const double value = decimal_or_nan(conf.text(kStorageFraction));
  if (!(value >= 0 && value <= 1))
    conf.reject(kStorageFraction, "a number from 0 to 1, such as 0.5");
  return value;
}

BlockStore::BlockStore(const Registry& registry, const Conf& conf, Plans& plans, Scratch& scratch)
    : plans_(&plans),
      scratch_(&scratch),
      codec_(codec_if(kRddCompress, registry, conf)),
      checkpoint_codec_(codec_if(kCheckpointCompress, registry, conf)),
      protected_bytes_(part_of(pool_of(conf), storage_fraction(conf))),
      budget_(pool_of(conf), limit_of(conf)) {}

bool BlockStore::reserve(std::size_t bytes, std::size_t held, Need need) {
  while (!budget_.reserve(bytes, held, need)) {
    if (!evict(need == Need::required ? 0 : protected_bytes_, std::nullopt)) return false;
  }
  return true;
}

bool BlockStore::reserve_for_block(CacheId cache, std::size_t bytes, std::size_t held,
                                   bool may_evict) {
  while (!budget_.reserve(bytes, held, Need::optional)) {
    if (!may_evict || !evict(0, cache)) return false;
  }
  return true;
}

// Picks the last block that nobody holds, from the cache that was used least recently.
std::shared_ptr<const CachedBlock> BlockStore::choose_victim(std::size_t floor,
                                                             std::optional<CacheId> spared) {
  const std::lock_guard lock(mutex_);
  if (cached_bytes_ <= floor) return nullptr;
  std::shared_ptr<const CachedBlock> victim;
  std::uint64_t oldest = UINT64_MAX;
  for (const auto& [id, cache] : caches_) {
    if (id == spared || cache.last_use > oldest) continue;
    const auto unheld =
        std::find_if(cache.in_memory.rbegin(), cache.in_memory.rend(),
                     [](const auto& entry) { return entry.second.use_count() == 1; });
    if (unheld == cache.in_memory.rend()) continue;
    victim = unheld->second;
    oldest = cache.last_use;
  }
  return victim;
}

bool BlockStore::evict(std::size_t floor, std::optional<CacheId> spared) {
  const std::shared_ptr<const CachedBlock> victim = choose_victim(floor, spared);
  if (!victim) return false;
  std::shared_ptr<const CachedBlock> file;
  try {
    if (uses_disk(victim->level()))
      file = victim->serialized(StorageLevel::disk_only, CachedBlock::Room::disk);
  } catch (const Error&) {
    // The task that wants the memory is not to blame, and the block can be computed again.
  }

  const CacheKey key = victim->key();
  const std::lock_guard lock(mutex_);
  const auto cache = caches_.find(key.cache);
  if (cache == caches_.end()) return true;
  Blocks& blocks = cache->second.in_memory;
  const auto entry = blocks.find(key.partition);
  if (entry == blocks.end() || entry->second != victim) return true;
  blocks.erase(entry);
  cached_bytes_ -= victim->memory();
  if (file) {
    cache->second.on_disk[key.partition] = std::move(file);
  } else {
    evicted_.push_back(key);
  }
  return true;
}

void BlockStore::put(std::shared_ptr<const CachedBlock> block) {
  const CacheKey key = block->key();
  const std::lock_guard lock(mutex_);
  Cache& cache = caches_[key.cache];
  cache.last_use = ++uses_;
  if (cache.in_memory.contains(key.partition) || cache.on_disk.contains(key.partition)) return;
  std::erase_if(evicted_, [&](CacheKey other) {
    return other.cache == key.cache && other.partition == key.partition;
  });
  cached_bytes_ += block->memory();
  Blocks& blocks = block->on_disk() ? cache.on_disk : cache.in_memory;
  blocks[key.partition] = std::move(block);
}

std::shared_ptr<const CachedBlock> BlockStore::find(CacheKey key) {
  const std::lock_guard lock(mutex_);
  const auto cache = caches_.find(key.cache);
  if (cache == caches_.end()) return nullptr;
  cache->second.last_use = ++uses_;
  for (const Blocks* blocks : {&cache->second.in_memory, &cache->second.on_disk}) {
    if (const auto found = blocks->find(key.partition); found != blocks->end())
      return found->second;
  }
  return nullptr;
}

void BlockStore::drop(const DropBlocks& blocks) {
  Cache dropped;  // Freed after the lock.
  const std::lock_guard lock(mutex_);
  const auto cache = caches_.find(blocks.cache);
  if (cache == caches_.end()) return;
  if (blocks.partition) {
    dropped.in_memory.insert(cache->second.in_memory.extract(*blocks.partition));
    dropped.on_disk.insert(cache->second.on_disk.extract(*blocks.partition));
  } else {
    dropped = std::move(cache->second);
    caches_.erase(cache);
  }
  for (const auto& [partition, block] : dropped.in_memory) cached_bytes_ -= block->memory();
}

std::vector<CacheKey> BlockStore::take_evicted() {
  const std::lock_guard lock(mutex_);
  return std::exchange(evicted_, {});
}

std::unique_ptr<OpenBlock> BlockStore::serve(ByteView key) {
  std::shared_ptr<const CachedBlock> block =
      find({CacheId(load_le<std::uint32_t>(key.data())), load_le<std::uint32_t>(key.data() + 4)});
  if (!block) throw Error(ErrorCode::failed, "that block is no longer cached");
  if (!block->has_frames())
    block = block->serialized(StorageLevel::memory_and_disk_ser, CachedBlock::Room::take_free);
  return block->open_frames();  // A file stays readable after its removal.
}

std::shared_ptr<const CachedBlock> BlockStore::fetch(Transport& transport, const Address& from,
                                                     std::shared_ptr<CachedBlock> into,
                                                     const CancelFlag& cancel) {
  std::string key(kKeySize, '\0');
  store_le(key.data(), into->key().cache.value);
  store_le(key.data() + 4, into->key().partition);
  try {
    const auto transfer = transport.fetch({{from}, {{0, 4 * kMiB, key}}}, *this, cancel);
    while (const std::optional<Chunk> chunk = transfer->next()) into->append(chunk->bytes);
    if (!into->seal()) return nullptr;
    into->verify(cancel);
    return into;
  } catch (const Error&) {
    return nullptr;
  }
}

SpillFormat BlockStore::format(const faro_type& type) const {
  return {plans_->for_records(type, stored_layout(type)), codec_};
}

SpillFormat BlockStore::checkpoint_format(const faro_type& type) const {
  return {format(type).plan, checkpoint_codec_};
}

}  // namespace faro
