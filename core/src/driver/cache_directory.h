#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "driver/environment.h"

namespace faro {

/// Which RDDs are persisted, and who holds their blocks. It may lag behind the executors: a task
/// that misses a block says so. It runs in the event loop, but for `holders`.
class CacheDirectory {
 public:
  explicit CacheDirectory(Backend& backend) : backend_(&backend) {}

  void add(const std::shared_ptr<RddNode>& node, StorageLevel level, FunctionId kernels);
  void remove(RddId rdd);
  /// Drops the blocks of these RDDs, also those that running tasks are yet to store.
  void renew_if(const std::function<bool(const RddNode&)>& stale);

  void add_executor(ExecutorId executor, const Address& address);
  void remove_executor(ExecutorId executor);
  /// Drops the executor's blocks. It may store new ones afterwards.
  void drop_blocks_of(ExecutorId executor);
  void note(ExecutorId reporter, const BlockNews& news);
  void note(const Copied& copied);

  std::optional<CacheSpec> spec(RddId rdd) const;
  bool is_current(CacheId cache) const { return caches_.contains(cache); }
  /// Whether some executor has each partition.
  bool complete(RddId rdd) const;
  /// It changes whenever an answer of `complete` may have.
  std::uint64_t version() const { return version_; }
  /// From any thread.
  std::vector<Holder> holders(CacheKey key) const;

  /// Replicas are asked for with rising tickets.
  std::uint64_t next_ticket() const { return next_ticket_; }
  bool copying_before(std::uint64_t ticket) const {
    return !copying_.empty() && copying_.begin()->first < ticket;
  }
  bool empty() const { return caches_.empty() && copying_.empty(); }

 private:
  struct Copies {
    std::vector<ExecutorId> holders;
    std::vector<ExecutorId> coming;
  };
  struct Cache {
    std::weak_ptr<RddNode> node;
    CacheSpec spec;
    std::uint32_t missing;  // Partitions without a holder.
    std::map<std::uint32_t, Copies> partitions;
  };

  void set_holder(Cache& cache, Copies& copies, ExecutorId holder, bool present);
  void replicate(const Cache& cache, std::uint32_t partition, Copies& copies);
  void replicate_all();

  Backend* backend_;
  mutable std::mutex mutex_;  // Taken to change what `holders` reads.
  std::map<RddId, CacheId> ids_;
  std::map<CacheId, Cache> caches_;
  std::map<ExecutorId, Address> executors_;
  std::map<std::uint64_t, ExecutorId> copying_;
  std::uint32_t next_cache_ = 0;
  std::uint64_t next_ticket_ = 0;
  std::uint64_t version_ = 0;
};

}  // namespace faro
