#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "driver/accumulators.h"

namespace faro {

/// A driver's broadcasts and accumulators. Handles hold no pointer, so they find it by the number
/// in the upper half of their ids. It is shared between threads.
class SharedVariables {
 public:
  /// `drop_copies` tells the executors to drop a broadcast. The references outlive it.
  SharedVariables(Plans& plans, Accumulators& accumulators, UnnamedFile& spill_file,
                  std::function<void(SharedId)> drop_copies);
  SharedVariables(const SharedVariables&) = delete;
  SharedVariables& operator=(const SharedVariables&) = delete;
  ~SharedVariables();

  /// Throws unless its context lives in this process.
  static SharedVariables& owner_of(SharedId id);
  /// Unique in this process, and never reused.
  std::uint32_t number() const { return number_; }
  SharedId new_id() { return SharedId(std::uint64_t{number_} << 32 | next_++); }

  SharedId add_broadcast(Bytes stream);
  Bytes broadcast_piece(const AskBroadcast& ask) const;
  const void* broadcast_value(SharedId id, const faro_type& type) const;
  void drop_broadcast(SharedId id, bool destroy);

  Accumulators& accumulators() const { return *accumulators_; }
  Plans& plans() const { return *plans_; }

 private:
  struct Value {
    std::shared_mutex mutex;  // For the next two.
    Bytes stream;             // Empty once it is spilled.
    std::unique_ptr<UnnamedFile::Item> spilled;
    std::mutex decoding;
    std::shared_ptr<Objects> decoded;  // Once the driver has read it.
  };

  std::shared_ptr<Value> find(SharedId id) const;
  /// Takes the oldest broadcast off `in_memory_` to be spilled, if enough newer ones are there.
  std::shared_ptr<Value> take_stale();

  Plans* plans_;
  Accumulators* accumulators_;
  UnnamedFile* spill_file_;
  std::function<void(SharedId)> drop_copies_;
  std::uint32_t number_ = 0;
  std::atomic<std::uint32_t> next_ = 0;
  mutable std::mutex mutex_;
  std::map<SharedId, std::shared_ptr<Value>> broadcasts_;
  std::map<SharedId, std::size_t> in_memory_;  // The sizes of their streams.
  std::size_t bytes_in_memory_ = 0;
};

}  // namespace faro
