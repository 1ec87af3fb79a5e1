#include "executor/task_memory.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "faro/core/detail/batch_buffer.h"

namespace faro {
namespace {

// Nothing signals a cancellation, or that a cached block has been freed.
constexpr std::chrono::milliseconds kLookAgain(10);

constexpr std::size_t kLeastShare = 8 * kMiB;
// A large value is in memory three times: as input, while it is worked on, and as output.
constexpr std::size_t kCopies = 3;

thread_local constinit TaskBudget* budget_of_thread = nullptr;

// About what a task needs if it spills all that it can.
std::size_t first_share(const StageGraph& graph) {
  constexpr std::size_t kPerPartition = 400;
  std::size_t share = kLeastShare + (graph.output ? graph.output->partitions * kPerPartition : 0);
  for (const StageNode& node : graph.nodes) {
    for (const Bytes& argument : node.compute.arguments)
      share += argument.size() > kBatchBytes ? kCopies * argument.size() : 0;
  }
  return share;
}

class Counted {
 public:
  explicit Counted(std::atomic<std::size_t>& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  std::atomic<std::size_t>& count_;
};

}  // namespace

void TaskMemoryPool::forget(StageId stage) {
  const std::lock_guard lock(mutex_);
  raised_shares_.erase(stage);
}

auto TaskMemoryPool::join(const StageGraph& graph, const CancelFlag& cancel) -> Members::iterator {
  const std::size_t first = first_share(graph);
  std::unique_lock lock(mutex_);
  const auto member = queued_.insert(queued_.end(), {graph.stage});
  while (!cancel.cancelled()) {
    const auto raised = raised_shares_.find(graph.stage);
    member->share =
        std::min(limit_, std::max(first, raised != raised_shares_.end() ? raised->second : 0));
    if (member == queued_.begin() && waiting_ == 0 && shares_ + member->share <= limit_) break;
    changed_.wait_for(lock, kLookAgain);
  }
  shares_ += member->share;
  running_.splice(running_.end(), queued_, member);
  if (!queued_.empty()) changed_.notify_all();
  return member;
}

void TaskMemoryPool::leave(Members::iterator member) noexcept {
  const std::lock_guard lock(mutex_);
  shares_ -= member->share;
  running_.erase(member);
  ++releases_;
  changed_.notify_all();
}

// Whether each task has been denied since memory was last given back.
bool TaskMemoryPool::is_stuck() const {
  return std::ranges::all_of(running_,
                             [&](const Member& member) { return member.denied_at == releases_; });
}

auto TaskMemoryPool::await(Members::iterator member, std::size_t bytes, std::size_t held,
                           const CancelFlag& cancel) -> Outcome {
  std::unique_lock lock(mutex_);
  const Counted waiting(waiting_);
  std::optional<Outcome> outcome;
  while (!outcome) {
    const std::uint64_t releases = releases_;
    member->denied_at.reset();
    lock.unlock();  // The budget may write cached blocks to disk.
    const bool granted = budget_->reserve(bytes, held, Need::required);
    lock.lock();
    member->denied_at = releases;
    if (granted) {
      outcome = Outcome::granted;
    } else if (cancel.cancelled()) {
      outcome = Outcome::denied;
    } else if (is_stuck() && member == std::prev(running_.end())) {
      outcome = running_.size() > 1 ? Outcome::preempted : Outcome::denied;
    } else if (releases == releases_) {
      changed_.wait_for(lock, kLookAgain);
    }
  }
  member->denied_at.reset();
  if (outcome == Outcome::preempted) {
    std::size_t& share = raised_shares_[member->stage];
    share = std::max({share, 2 * member->share, held + bytes});
  }
  return *outcome;
}

bool TaskMemoryPool::raise_share(Members::iterator member, std::size_t share) {
  const std::lock_guard lock(mutex_);
  if (std::min(share, limit_) <= member->share) return true;
  // Add a quarter, so that a task whose records grow slowly is preempted only a few times.
  share = std::min(share + share / 4, limit_);
  shares_ += share - std::exchange(member->share, share);
  std::size_t& later = raised_shares_[member->stage];
  later = std::max(later, share);
  // The earlier tasks of its stage will meet such records too.
  std::size_t needed = share;
  for (auto earlier = running_.begin(); earlier != member; ++earlier)
    needed += earlier->stage == member->stage ? std::max(earlier->share, share) : earlier->share;
  return needed <= limit_;
}

void TaskMemoryPool::release(std::size_t bytes) noexcept {
  budget_->release(bytes);
  if (bytes == 0 || waiting_ == 0) return;
  const std::lock_guard lock(mutex_);
  ++releases_;
  changed_.notify_all();
}

void TaskBudget::join(const StageGraph& graph) {
  member_ = pool_->join(graph, *cancel_);
  budget_of_thread = this;
}

void TaskBudget::leave() noexcept {
  budget_of_thread = nullptr;
  if (member_) pool_->leave(*std::exchange(member_, std::nullopt));
}

void TaskBudget::expect_batches_of(std::size_t bytes) {
  if (bytes <= largest_batch_) return;
  largest_batch_ = bytes;
  if (pool_->raise_share(*member_, kLeastShare + kCopies * bytes)) return;
  preempted_ = true;
  throw Error(ErrorCode::out_of_memory,
              "its records are too large for it to run beside the others");
}

void detail::note_large_batch(std::size_t bytes) {
  if (budget_of_thread != nullptr) budget_of_thread->expect_batches_of(bytes);
}

bool TaskBudget::reserve(std::size_t bytes, std::size_t held, Need need) {
  if (need == Need::optional) {
    if (pool_->waiting_ > 0 || !pool_->budget_->reserve(bytes, held, need)) return false;
  } else if (!pool_->budget_->reserve(bytes, held, need)) {
    if (bytes > pool_->limit_ - held) return false;
    const TaskMemoryPool::Outcome outcome = pool_->await(*member_, bytes, held, *cancel_);
    preempted_ |= outcome == TaskMemoryPool::Outcome::preempted;
    if (outcome != TaskMemoryPool::Outcome::granted) return false;
  }
  return true;
}

}  // namespace faro
