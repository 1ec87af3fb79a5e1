#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "blocks/turns.h"
#include "embed/instance.h"
#include "faro/shuffle/map_status.h"
#include "faro/shuffle/task_scope.h"

namespace faro::c_api {

/// The format that the host names. Throws if it is unknown, or unless only Arrow has a schema.
RowFormat checked_format(std::int32_t format, const ArrowSchema* schema);

/// What the C API's writer and reader have in common: what a task would lend them, and the lock.
class Handle {
 public:
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;

  const Instance& instance() const { return *instance_; }
  /// None of these three waits for a turn.
  void cancel() noexcept { cancel_.cancel(); }
  std::size_t held() const { return account_->held(); }
  faro_metrics metrics() const;
  /// Gives up memory and files. No hook runs for it afterwards, but to release what was read.
  void close() noexcept;

 protected:
  Handle(std::shared_ptr<Instance> instance, const faro_memory* hooks);

  /// Waits for the turn and runs `step`, or throws the error of an earlier one.
  void in_turn(const std::function<void()>& step);
  bool try_turn(const std::function<void()>& step) noexcept { return turns_.try_run(step); }
  /// Frees all that it holds, in its turn.
  virtual void abandon() noexcept = 0;

  ShuffleManager& manager() const { return instance_->manager(); }
  const std::shared_ptr<MemoryAccount>& account() const { return account_; }
  TaskScope scope() { return {*account_, instance_->scratch(), cancel_, metrics_}; }

 private:
  void publish_metrics();

  std::shared_ptr<Instance> instance_;
  std::shared_ptr<MemoryAccount> account_;
  CancelFlag cancel_;
  Turns turns_{[this] { abandon(); }, [this] { publish_metrics(); }};
  TaskMetrics metrics_;
  mutable std::mutex mutex_;
  TaskMetrics published_;  // As of the end of the last turn.
};

}  // namespace faro::c_api
