#include "embed/budgets.h"

#include <fmt/core.h>
#include <unistd.h>

#include <new>

#include "embed/arguments.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::c_api {
namespace {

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
  void release(std::size_t bytes) noexcept override {
    if (getpid() == process_) hooks_.release(hooks_.context, bytes);
  }

 private:
  faro_memory hooks_;
  pid_t process_ = getpid();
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
  void release(std::size_t bytes) noexcept override {
    if (getpid() == process_) budget_.release(bytes);
  }

 private:
  std::size_t limit_;
  FixedBudget budget_;
  pid_t process_ = getpid();
};

}  // namespace

std::shared_ptr<MemoryBudget> hook_budget(const faro_memory* hooks) {
  return std::make_shared<HookBudget>(read_struct(hooks, "faro_memory"));
}

std::shared_ptr<MemoryBudget> limited_budget(std::size_t limit) {
  return std::make_shared<LimitedBudget>(limit);
}

}  // namespace faro::c_api
