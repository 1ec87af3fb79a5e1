#pragma once

#include <exception>
#include <type_traits>
#include <utility>

#include "faro/base/cancel.h"
#include "faro/base/detail/arena.h"
#include "faro/core/closure.h"
#include "faro/core/detail/batch_buffer.h"
#include "faro/serde/ownership.h"
#include "faro/shuffle/batch.h"

#pragma GCC visibility push(default)

namespace faro {

/// What `flat_map` gives its function to call with each result. A view may point anywhere: unless
/// it lies in the input batch, its bytes are copied.
template <class T>
class Emit {
 public:
  Emit(Sink& out, const CancelFlag& cancel) : buffer_(out), cancel_(&cancel) {}

  /// Takes a T, or what a T is made from, such as a key and a value.
  template <class... Parts>
  void operator()(Parts&&... parts) {
    T& record = place(std::forward<Parts>(parts)...);
    if constexpr (kHasViews<T>) detail::copy_views(record, arena_, buffer_.backing());
    // Views in an undescribed type cannot be found to copy, so it is pushed while they are valid.
    constexpr bool kCanWait = Described<T> || detail::PointerFree<T>;
    if (!kCanWait || buffer_.full()) [[unlikely]] {
      flush();
    }
  }
  void operator()(T&& record) { operator()<T>(std::move(record)); }

  /// For a source or an operator that makes its own Emit: the input batch's `backing`, and then
  /// that the batch ends. Without a last `flush`, records are lost.
  void set_backing(ByteView backing) { buffer_.set_backing(backing); }
  [[gnu::noinline]] void flush() {
    try {
      if (failure_) std::rethrow_exception(failure_);
      cancel_->check();
      buffer_.flush();
    } catch (...) {
      // The user's function may catch this, but records are lost and the task must still fail.
      failure_ = std::current_exception();
      buffer_.discard();
      throw;
    }
    arena_.reset();
  }

 private:
  template <class... Parts>
  T& place(Parts&&... parts) {
    if constexpr (sizeof...(Parts) == 1 && (std::same_as<std::remove_cvref_t<Parts>, T> && ...)) {
      return buffer_.place(std::forward<Parts>(parts)...);
    } else {
      return buffer_.place(T(std::forward<Parts>(parts)...));
    }
  }

  BatchBuffer<T> buffer_;
  const CancelFlag* cancel_;
  Arena arena_;
  std::exception_ptr failure_;
};

}  // namespace faro

#pragma GCC visibility pop
