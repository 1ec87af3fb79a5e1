#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "faro/core/closure.h"
#include "faro/core/context.h"
#include "faro/core/detail/extents.h"

#pragma GCC visibility push(default)

/// Variables that the driver shares with tasks. Their handles are numbers, which closures capture
/// by value. They last until `destroy`, or until their Context stops.
namespace faro {
namespace detail {

using SharedId = Id<struct SharedTag, std::uint64_t>;

/// The variables that a task used last, so that a use for each record costs one comparison.
struct SharedSlots {
  struct Slot {
    SharedId id;
    void* value = nullptr;
  };
  std::array<Slot, 8> slots;

  void* find(SharedId id) const {
    const Slot& slot = slots[id.value % slots.size()];
    return slot.id == id ? slot.value : nullptr;
  }
  void* keep(SharedId id, void* value) {
    return (slots[id.value % slots.size()] = {id, value}).value;
  }
};

/// Never null.
extern thread_local constinit SharedSlots* broadcast_slots;
extern thread_local constinit SharedSlots* update_slots;

SharedId new_broadcast(Context& context, Bytes value);
const void* broadcast_value(SharedId id, const faro_type& type, AddExtents add_extents);
void drop_broadcast(SharedId id, bool destroy);

using MergeFunction = void (*)(void* total, const void* part);
SharedId new_accumulator(Context& context, const faro_type& type, MergeFunction merge);
/// What the running function adds to, or null outside a task.
void* task_update(SharedId id, const faro_type& type);
void add_in_driver(SharedId id, const void* update);
void merge_accumulator(SharedId id, void* total);
void reset_accumulator(SharedId id);
void destroy_accumulator(SharedId id);

}  // namespace detail

/// A value that each executor fetches once, and all its tasks read.
template <class T>
class Broadcast {
 public:
  /// Good until the task ends, or in the driver until `destroy`.
  const T& value() const {
    const void* found = detail::broadcast_slots->find(id_);
    if (found == nullptr) [[unlikely]] {
      found = detail::broadcast_value(id_, type_of<T>(), detail::add_extents<T>);
    }
    return *static_cast<const T*>(found);
  }
  const T& operator*() const { return value(); }
  const T* operator->() const { return &value(); }

  /// Frees the executors' copies. They fetch it again if they need it.
  void unpersist() const { detail::drop_broadcast(id_, false); }
  /// Frees the driver's too. A task that needs it then fails, also one that recomputes lost work.
  void destroy() const { detail::drop_broadcast(id_, true); }

 private:
  friend class Context;
  constexpr explicit Broadcast(detail::SharedId id) : id_(id) {}

  detail::SharedId id_;
};

/// A total that tasks add to and the driver reads. Each partition of an RDD counts once, however
/// often it is computed. T is a number, a std::vector that gathers elements, or a serializable type
/// that starts as `T()` and has `add(...)` and `merge(const T&)`.
template <class T>
class Accumulator {
 public:
  template <class... Values>
  void add(const Values&... values) const {
    if (void* update = detail::update_slots->find(id_)) [[likely]] {
      add_to(*static_cast<T*>(update), values...);
    } else {
      add_first(values...);
    }
  }
  template <class Value>
  void operator+=(const Value& value) const {
    add(value);
  }

  /// These three are for the driver.
  T value() const {
    T total{};
    detail::merge_accumulator(id_, &total);
    return total;
  }
  void reset() const { detail::reset_accumulator(id_); }
  /// Frees the total. What tasks add later is dropped, and any use in the driver throws.
  void destroy() const { detail::destroy_accumulator(id_); }

 private:
  friend class Context;
  static_assert(!kHasViews<T>, "an accumulator must own its data: use std::string in it");
  constexpr explicit Accumulator(detail::SharedId id) : id_(id) {}

  template <class... Values>
  static void add_to(T& total, const Values&... values) {
    if constexpr (std::is_arithmetic_v<T>) {
      static_assert(std::is_floating_point_v<T> || (std::is_integral_v<Values> && ...),
                    "this accumulator would drop fractions: use an accumulator of double");
      ((total = static_cast<T>(total + static_cast<T>(values))), ...);
    } else if constexpr (detail::kIsA<T, std::vector>) {
      total.emplace_back(values...);
    } else {
      total.add(values...);
    }
  }

  template <class... Values>
  [[gnu::noinline]] void add_first(const Values&... values) const {
    if (void* update = detail::task_update(id_, type_of<T>()))
      return add_to(*static_cast<T*>(update), values...);
    T update{};
    add_to(update, values...);
    detail::add_in_driver(id_, &update);
  }

  static void merge(void* into, const void* from) {
    T& total = *static_cast<T*>(into);
    const T& part = *static_cast<const T*>(from);
    if constexpr (std::is_arithmetic_v<T>) {
      add_to(total, part);
    } else if constexpr (detail::kIsA<T, std::vector>) {
      total.insert(total.end(), part.begin(), part.end());
    } else {
      total.merge(part);
    }
  }

  detail::SharedId id_;
};

template <class T>
auto Context::broadcast(const T& value) {
  using Kept = decltype(detail::own_value(value));
  if constexpr (std::is_same_v<T, Kept>) {
    return Broadcast<T>(detail::new_broadcast(*this, encode_value(plans(), value)));
  } else {
    return broadcast(detail::own_value(value));
  }
}

template <class T>
Accumulator<T> Context::accumulator() {
  return Accumulator<T>(detail::new_accumulator(*this, type_of<T>(), Accumulator<T>::merge));
}

}  // namespace faro

#pragma GCC visibility pop
