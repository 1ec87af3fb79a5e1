#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "faro/base/detail/unnamed_file.h"
#include "faro/serde/objects.h"
#include "protocol/messages.h"

namespace faro {

/// The bytes that the driver's broadcasts, and likewise its accumulators, take before they spill.
/// Their handles are plain numbers, so the driver cannot know which the program has let go of.
inline constexpr std::size_t kVariablesInMemory = 8 * kMiB;

/// The driver's accumulators. Each keeps what every partition of every living RDD added, so
/// computing one again replaces its part instead of adding to it. It is shared between threads.
class Accumulators {
 public:
  /// What became of the attempt that reports a part.
  enum class Attempt : std::uint8_t {
    lost,  ///< It failed, or was no longer wanted.
    won,
    won_again,  ///< It redid lost work, which must not bring back what `reset` removed.
  };

  void add(SharedId id, const faro_type& type, detail::MergeFunction merge);
  void remove(SharedId id);
  bool empty() const;

  /// The nodes of the stage that ends in `last` may report parts from now on.
  void watch(const std::shared_ptr<RddNode>& last);
  void count(PartitionUpdates part, Attempt attempt);
  /// Merges the parts of RDDs that are gone. That calls users' code, so it is not for the loop.
  void settle(Plans& plans);
  /// Moves the large totals out of memory, if enough has been merged into them. Not for the loop.
  void spill(Plans& plans, UnnamedFile& spill_file);

  void add_own(SharedId id, const void* update);
  void merge_into(SharedId id, Plans& plans, void* total);
  void reset(SharedId id);

 private:
  using Source = std::pair<RddId, std::uint32_t>;
  struct Total {
    const faro_type* type;
    detail::MergeFunction merge;
    std::unique_ptr<Objects> settled;  // The driver's updates, and the parts of dead RDDs.
    std::map<Source, Bytes> parts;
    std::vector<std::unique_ptr<UnnamedFile::Item>> spilled;  // Earlier values of `settled`.
  };
  struct Counted {
    bool whole = false;
    std::optional<CacheId> kept_in;
    std::vector<SharedId> ids;  // Those added to. One without the part has been reset since.
  };
  struct Watched {
    std::weak_ptr<RddNode> node;
    std::map<std::uint32_t, Counted> partitions;
  };

  /// The caller holds either mutex.
  Total& find(SharedId id);
  static void spill(Total& total, Plans& plans, UnnamedFile& spill_file);

  // The loop takes only `mutex_`, so that is never held while a file is used. `settling_` comes
  // first, and guards `settled`, `spilled` and the next two. Adding or removing a total takes both.
  std::mutex settling_;
  std::set<SharedId> grown_;
  std::size_t merged_bytes_ = 0;  // Both since the last `spill`.
  mutable std::mutex mutex_;
  std::map<SharedId, Total> totals_;
  std::map<RddId, Watched> watched_;
};

}  // namespace faro
