#include "faro/core/detail/view_guard.h"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <bit>

#include "executor/variables.h"

namespace faro::detail {
namespace {

std::uintptr_t start_of(ByteView run) { return std::bit_cast<std::uintptr_t>(run.data()); }

void add_static_storage(Extents& extents) {
  const auto add_segments = [](dl_phdr_info* object, std::size_t, void* to) {
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      static_cast<Extents*>(to)->add(
          {std::bit_cast<const std::uint8_t*>(object->dlpi_addr + segment.p_vaddr),
           segment.p_memsz});
    }
    return 0;
  };
  dl_iterate_phdr(add_segments, &extents);
}

}  // namespace

// Runs that overlap are joined, so that only one can hold a view.
void Extents::sort() {
  std::ranges::sort(runs_, {}, start_of);
  std::size_t count = 0;
  for (const ByteView run : runs_) {
    if (count == 0 || !contains(runs_[count - 1], run.data(), 0)) {
      runs_[count++] = run;
      continue;
    }
    ByteView& last = runs_[count - 1];
    last = {last.data(), std::max(last.size(), start_of(run) - start_of(last) + run.size())};
  }
  runs_.resize(count);
}

void Extents::clear() {
  runs_.clear();
  complete_ = true;
}

bool Extents::hold(ByteView view) const {
  const auto after = std::ranges::upper_bound(runs_, start_of(view), {}, start_of);
  return after != runs_.begin() && contains(*std::prev(after), view.data(), view.size());
}

struct ViewGuard::State {
  struct Seen {
    ByteView view;
    std::uint64_t content = 0;
    std::uint64_t batch = 0;
  };

  /// Whether an earlier view of this batch lies at the same place, and had other bytes. That gives
  /// away a buffer that is used again, and a temporary where the extents are incomplete.
  bool overwrites(ByteView view, std::uint64_t batch) {
    const std::uint64_t content = faro::hash(view.last(std::min<std::size_t>(view.size(), 64)));
    Seen& slot = seen[faro::hash(start_of(view)) % seen.size()];
    const Seen before = std::exchange(slot, {view, content, batch});
    return before.batch == batch && before.view.data() == view.data() &&
           before.view.size() == view.size() && before.content != content;
  }

  Extents lasting;
  Extents arguments;
  std::uint64_t call = 0;  // The call that `arguments` belong to.
  std::array<Seen, 64> seen;
};

ViewGuard::ViewGuard(const char* name) : name_(name) {}

ViewGuard::ViewGuard(ViewGuard&& other) noexcept = default;

ViewGuard::~ViewGuard() = default;

void ViewGuard::check(ByteView view, Holder function, std::initializer_list<Holder> arguments) {
  if (!state_) {
    state_ = std::make_unique<State>();
    add_static_storage(state_->lasting);
    function.add(function.value, state_->lasting);
    state_->lasting.sort();
  }
  const auto may_be_in_arguments = [&] {
    Extents& extents = state_->arguments;
    if (std::exchange(state_->call, call_) != call_) {
      extents.clear();
      for (const Holder argument : arguments) argument.add(argument.value, extents);
      extents.sort();
    }
    return extents.hold(view) || !extents.complete();
  };
  // The driver, which merges the results of a reduce, does not know which broadcasts it has read.
  TaskVariables* const task = TaskVariables::current();
  const bool lasts = state_->lasting.hold(view) || !state_->lasting.complete() || task == nullptr ||
                     task->may_be_in_broadcast(view) || may_be_in_arguments();
  if (lasts && !state_->overwrites(view, batch_)) return;
  throw DanglingView(fmt::format(
      "the function of {} returned a view that does not point into its argument, such as "
      "one into a temporary or into a global container; return a std::string, give the "
      "view to the emit of a flat_map, or broadcast the container",
      name_));
}

}  // namespace faro::detail
