#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "executor/worker_pool.h"
#include "faro/base/cancel.h"
#include "faro/base/memory.h"
#include "faro/core/plans.h"
#include "faro/shuffle/manager.h"
#include "messages.h"

namespace faro {

inline constexpr Setting kExecutorMemory{.key = "spark.executor.memory",
                                         .kind = SettingKind::size,
                                         .fallback = "1g",
                                         .doc =
                                             "The most memory that the buffers of an executor "
                                             "take, or of the one process in local mode.",
                                         .unit = "m",
                                         .min = 8 * kMiB};
inline constexpr Setting kMemoryFraction{
    .key = "spark.memory.fraction",
    .kind = SettingKind::fraction,
    .fallback = "0.6",
    .doc = "The part of that memory that tasks fill before they spill."};

/// An executor's way to the others. It is shared between threads.
class ExecutorLink {
 public:
  virtual ~ExecutorLink() = default;

  /// To the driver.
  virtual void post(Bytes message) = 0;
  virtual Bytes call(Bytes message, const CancelFlag& cancel) = 0;
  virtual void forget(const Address& peer) = 0;
};

/// Runs the tasks that the driver sends, and keeps their outputs.
class Executor {
 public:
  struct Spec {
    ExecutorId id;
    std::uint32_t cores;
    const Conf& conf;
    const Registry& registry;
    std::vector<std::string> scratch_parents;
    Disk& disk;
  };

  /// The link outlives it.
  Executor(const Spec& spec, ExecutorLink& link);
  /// Cancels its tasks and waits for them.
  ~Executor();

  /// Tells the driver that it is ready. Connect `shuffles` first.
  void say_hello();
  /// Takes a ToExecutor. It does not wait, and may be called from any thread.
  void handle(ByteView message);

  const Conf& conf() const { return conf_; }
  Plans& plans() { return plans_; }
  MemoryBudget& memory() { return memory_; }
  Scratch& scratch() { return scratch_; }
  ShuffleManager& shuffles() { return shuffles_; }
  ExecutorLink& link() const { return *link_; }

 private:
  void launch(const Launch& launch);
  void run(const Launch& launch, const StagePlan& plan, const CancelFlag& cancel) noexcept;

  ExecutorId id_;
  Conf conf_;
  ExecutorLink* link_;
  Plans plans_;
  FixedBudget memory_;
  Scratch scratch_;
  ShuffleManager shuffles_;

  std::mutex mutex_;
  std::map<StageId, std::shared_ptr<const StagePlan>> stages_;
  std::map<AttemptId, CancelFlag> running_;

  // Last, so that their threads end before anything that they use.
  WorkerPool cleaner_;
  WorkerPool workers_;
};

}  // namespace faro
