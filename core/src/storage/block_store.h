#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "faro/cluster/request.h"
#include "faro/shuffle/plans.h"
#include "storage/cached_block.h"

namespace faro {

inline constexpr Setting kMemoryFraction{
    .key = "spark.memory.fraction",
    .kind = SettingKind::fraction,
    .fallback = "0.6",
    .doc =
        "The part of spark.executor.memory that tasks and cached blocks fill before they spill."};
inline constexpr Setting kStorageFraction{.key = "spark.memory.storageFraction",
                                          .fallback = "0.5",
                                          .doc =
                                              "The part of spark.memory.fraction in which cached "
                                              "blocks yield only to a task that cannot spill."};
/// Unlike other fractions, it may be 0.
double storage_fraction(const Conf& conf);
inline constexpr Setting kRddCompress{.key = "spark.rdd.compress",
                                      .kind = SettingKind::flag,
                                      .fallback = "false",
                                      .doc = "Whether serialized cached blocks are compressed."};
inline constexpr Setting kCheckpointCompress{.key = "spark.checkpoint.compress",
                                             .kind = SettingKind::flag,
                                             .fallback = "true",
                                             .doc = "Whether checkpoints are compressed."};

/// An executor's cached blocks, and its memory budget, since tasks take memory by evicting them.
/// It is shared between threads.
class BlockStore final : public MemoryBudget {
 public:
  /// The references outlive it.
  BlockStore(const Registry& registry, const Conf& conf, Plans& plans, Scratch& scratch);

  /// For tasks.
  bool reserve(std::size_t bytes, std::size_t held, Need need) override;
  void release(std::size_t bytes) noexcept override { budget_.release(bytes); }
  /// A block never evicts one of its own cache, which the same pass would want again.
  bool reserve_for_block(CacheId cache, std::size_t bytes, std::size_t held, bool may_evict);

  /// Takes a sealed block, unless it has that one already.
  void put(std::shared_ptr<const CachedBlock> block);
  /// Null if it has none. A block is not evicted while it is held.
  std::shared_ptr<const CachedBlock> find(CacheKey key);
  void drop(const DropBlocks& blocks);
  /// The blocks that eviction has lost since the last call.
  std::vector<CacheKey> take_evicted();

  static constexpr std::size_t kKeySize = 8;
  /// The frames of a block, for the `fetch` of another executor. The key has kKeySize bytes.
  std::unique_ptr<OpenBlock> serve(ByteView key);
  /// Brings a block whole, and verifies it. Returns null if that fails, or if it finds no room.
  std::shared_ptr<const CachedBlock> fetch(Transport& transport, const Address& from,
                                           std::shared_ptr<CachedBlock> into,
                                           const CancelFlag& cancel);

  SpillFormat format(const faro_type& type) const;
  SpillFormat checkpoint_format(const faro_type& type) const;
  Scratch& scratch() const { return *scratch_; }

 private:
  using Blocks = std::map<std::uint32_t, std::shared_ptr<const CachedBlock>>;
  struct Cache {
    Blocks in_memory;
    Blocks on_disk;
    std::uint64_t last_use = 0;
  };

  bool evict(std::size_t floor, std::optional<CacheId> spared);
  std::shared_ptr<const CachedBlock> choose_victim(std::size_t floor,
                                                   std::optional<CacheId> spared);

  Plans* plans_;
  Scratch* scratch_;
  Codec codec_;
  Codec checkpoint_codec_;
  std::size_t protected_bytes_;
  FixedBudget budget_;

  std::mutex mutex_;
  std::map<CacheId, Cache> caches_;
  std::size_t cached_bytes_ = 0;
  std::uint64_t uses_ = 0;
  std::vector<CacheKey> evicted_;
};

}  // namespace faro
