#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "faro/core/detail/extents.h"

#pragma GCC visibility push(default)

/// Catches a view that a function returns into a temporary, which no compiler sees. A view is good
/// if it lies in an argument, in the function or its values, in a broadcast or in static storage.
namespace faro::detail {

class DanglingView : public Error {
 public:
  explicit DanglingView(const std::string& message) : Error(ErrorCode::invalid_argument, message) {}
};

/// Judges the views that do not plainly lie in an argument. It belongs to one thread.
class ViewGuard {
 public:
  struct Holder {
    const void* value;
    AddExtents add;
  };

  /// `name` is the operator's.
  explicit ViewGuard(const char* name);
  ViewGuard(ViewGuard&& other) noexcept;
  ~ViewGuard();

  /// Nobody holds the views of earlier calls any more.
  void next_batch() { ++batch_; }
  void next_call() { ++call_; }
  /// May throw DanglingView.
  void check(ByteView view, Holder function, std::initializer_list<Holder> arguments);

 private:
  struct [[gnu::visibility("hidden")]] State;

  const char* name_;
  std::uint64_t batch_ = 1;
  std::uint64_t call_ = 0;
  std::unique_ptr<State> state_;
};

template <class T>
bool plainly_holds(const T& value, ByteView view) {
  bool holds = false;
  if constexpr (Blob<T>) {
    holds = contains(bytes_of(value), view.data(), view.size());
  } else if constexpr (Product<T>) {
    for_each_field(value, [&](const auto& field) { holds = holds || plainly_holds(field, view); });
  }
  return holds;
}

/// A function whose views are checked. It must not be moved after its first call. With `Kept`, its
/// views are held until `guard().next_batch()`, and otherwise they are copied at once.
template <class F, bool Kept>
class ViewChecked {
 public:
  ViewChecked(F function, const char* name) : function_(std::move(function)), guard_(name) {}

  template <class... Arguments>
  auto operator()(Arguments&&... arguments) {
    // An rvalue is passed as a copy, since the check needs it as it was.
    auto result = function_(static_cast<Arguments>(arguments)...);
    bool first = true;
    for_each_view(std::as_const(result), [&](const auto& view) {
      const ByteView bytes = bytes_of(view);
      if ((plainly_holds(arguments, bytes) || ...) || bytes.empty()) [[likely]] {
        return;
      }
      if (std::exchange(first, false)) guard_.next_call();
      if constexpr (!Kept) guard_.next_batch();
      guard_.check(bytes, {&function_, add_extents<F>},
                   {{std::addressof(arguments), add_extents<std::remove_cvref_t<Arguments>>}...});
    });
    return result;
  }

  ViewGuard& guard() { return guard_; }

 private:
  F function_;
  ViewGuard guard_;
};

/// The base of faro's own functions that return only parts of their argument.
struct PassesViews {};

template <bool ReturnsViews, bool Kept = true, class F>
auto view_checked(F function, [[maybe_unused]] const char* name) {
  if constexpr (ReturnsViews && !std::is_base_of_v<PassesViews, F>) {
    return ViewChecked<F, Kept>(std::move(function), name);
  } else {
    return function;
  }
}

/// For a function that makes a Combined. One that owns memory is moved through it, unchecked.
template <class Combined, class F>
auto merge_checked(F function) {
  return view_checked < kHasViews<Combined> && std::is_trivially_destructible_v<Combined>,
         false > (std::move(function), "a reduce, fold, aggregate or combine");
}
template <class Combined, class F>
using MergeChecked = decltype(merge_checked<Combined>(std::declval<F>()));

template <class F>
ViewGuard* guard_of(F&) {
  return nullptr;
}
template <class F>
ViewGuard* guard_of(ViewChecked<F, true>& function) {
  return &function.guard();
}

}  // namespace faro::detail

#pragma GCC visibility pop
