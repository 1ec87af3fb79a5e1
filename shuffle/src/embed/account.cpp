#include "embed/account.h"

#include <fmt/core.h>

#include <new>

#include "embed/arguments.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::guest {
namespace {

constexpr std::size_t kAlignment = 64;

class HookBudget final : public MemoryBudget {
 public:
  explicit HookBudget(const faro_memory& hooks) : hooks_(hooks) {
    if (hooks.reserve == nullptr || hooks.release == nullptr) {
      wrong_call("faro_memory needs both reserve and release");
    }
  }

  bool reserve(std::size_t bytes, std::size_t /*held*/, Need need) override {
    if (hooks_.reserve(hooks_.context, bytes, need == Need::required ? 1 : 0) != 0) return true;
    if (need == Need::optional) return false;
    throw Error(ErrorCode::out_of_memory,
                fmt::format("the reserve hook denied {} that the shuffle cannot do without",
                            format_size(bytes)));
  }
  void release(std::size_t bytes) noexcept override { hooks_.release(hooks_.context, bytes); }

 private:
  faro_memory hooks_;
};

class LimitedBudget final : public MemoryBudget {
 public:
  // The last quarter is kept for readers, and for what a writer needs to start and to merge.
  explicit LimitedBudget(std::size_t limit) : limit_(limit), budget_(limit / 4 * 3, limit) {}

  bool reserve(std::size_t bytes, std::size_t held, Need need) override {
    if (budget_.reserve(bytes, held, need)) return true;
    if (need == Need::optional) return false;
    throw Error(ErrorCode::out_of_memory,
                fmt::format("the memory_limit of {} has no room for {} more; raise it, release "
                            "what was read, or open fewer writers and readers at once",
                            format_size(limit_), format_size(bytes)));
  }
  void release(std::size_t bytes) noexcept override { budget_.release(bytes); }

 private:
  std::size_t limit_;
  FixedBudget budget_;
};

}  // namespace

std::shared_ptr<MemoryBudget> hook_budget(const faro_memory* hooks) {
  return std::make_shared<HookBudget>(read_struct(hooks, "faro_memory"));
}

std::shared_ptr<MemoryBudget> limited_budget(std::size_t limit) {
  return std::make_shared<LimitedBudget>(limit);
}

bool Account::reserve(std::size_t bytes, std::size_t held, Need need) {
  if (bytes == 0) return true;
  if (!budget_->reserve(bytes, held, need)) return false;
  // Only the call that has the turn reserves.
  peak_ = std::max(peak_.load(), held_ += bytes);
  return true;
}

void Account::release(std::size_t bytes) noexcept {
  // After a fork, the budget's lock may be held by a thread that is not there.
  if (bytes == 0 || getpid() != process_) return;
  held_ -= bytes;
  budget_->release(bytes);
}

void HeldBuffer::Free::operator()(std::uint8_t* data) const {
  operator delete(data, std::align_val_t{kAlignment});
}

void HeldBuffer::grow(std::size_t capacity) {
  if (capacity > SIZE_MAX / 2) throw std::bad_alloc();
  capacity = (capacity / kAlignment + 1) * kAlignment;
  memory_.require(capacity, "rows");
  std::unique_ptr<std::uint8_t, Free> larger(
      static_cast<std::uint8_t*>(operator new(capacity, std::align_val_t{kAlignment})));
  copy_bytes(larger.get(), data(), size_);
  data_ = std::move(larger);
}

void HeldBuffer::reset(std::size_t keep) {
  size_ = 0;
  if (memory_.size() <= keep) return;
  data_.reset();
  memory_.try_resize(0);
}

}  // namespace faro::guest
