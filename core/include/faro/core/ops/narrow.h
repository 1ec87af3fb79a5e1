#pragma once

#include "faro/core/compute.h"
#include "faro/core/detail/view_guard.h"
#include "faro/core/detail/view_rules.h"
#include "faro/core/emit.h"
#include "faro/core/rdd.h"

#pragma GCC visibility push(default)

namespace faro {
namespace detail {

/// The function that a node was given as one of its arguments.
template <class F>
F function_of(const Compute& compute, std::size_t argument = 0) {
  return unship<F>(compute.arguments()[argument], compute.plans());
}

/// If `fill` throws, pushes what it has put into the buffer before: a reader such as `first` may
/// need no more, and then does not fail.
template <class Out, class Fill>
void flush_on_error(Out& buffer, Fill fill) {
  try {
    fill();
  } catch (const DanglingView&) {
    throw;  // The earlier records may dangle too.
  } catch (...) {
    buffer.flush();
    throw;
  }
}

/// Calls `step` with each record of the parent. `buffer` is flushed before each batch goes.
template <class T, class Out, class Step>
void for_each_record(const Compute& compute, Out& buffer, Step step, ViewGuard* guard = nullptr) {
  SinkOf sink([&](const Batch& batch) {
    if (guard != nullptr) guard->next_batch();
    buffer.set_backing(batch.backing);
    flush_on_error(buffer, [&] {
      for (const T& record : batch.as<T>()) step(record);
    });
    buffer.flush();
  });
  compute.read(sink);
}

/// The ways in which compute_map applies a function to a record.
struct ToRecord {
  static constexpr const char* kName = "map";
  template <class F, class T>
  static decltype(auto) apply(F& function, const T& record) {
    return function(record);
  }
};
struct ToValue {
  static constexpr const char* kName = "map_values";
  template <class F, class K, class V>
  static std::pair<K, ResultOf<F, V>> apply(F& function, const std::pair<K, V>& pair) {
    return {pair.first, function(pair.second)};
  }
};
struct AsKey {
  static constexpr const char* kName = "key_by, sort_by or group_by";
  template <class F, class T>
  static std::pair<ResultOf<F, T>, T> apply(F& function, const T& record) {
    return {function(record), record};
  }
};

struct KeyOf : PassesViews {
  template <class K, class V>
  const K& operator()(const std::pair<K, V>& pair) const {
    return pair.first;
  }
};
struct ValueOf : PassesViews {
  template <class K, class V>
  const V& operator()(const std::pair<K, V>& pair) const {
    return pair.second;
  }
};

template <class T, class U, class F, class How = ToRecord>
void compute_map(const Compute& compute, Sink& out) {
  auto function = view_checked<kHasViews<U>>(function_of<F>(compute), How::kName);
  BatchBuffer<U> buffer(out);
  for_each_record<T>(
      compute, buffer, [&](const T& record) { buffer.add(How::apply(function, record)); },
      guard_of(function));
}

template <class T, class F>
void compute_filter(const Compute& compute, Sink& out) {
  F keep = function_of<F>(compute);
  BatchBuffer<T> buffer(out);
  for_each_record<T>(compute, buffer, [&](const T& record) {
    if (keep(record)) buffer.add(record);
  });
}

template <class T, class U, class F>
void compute_flat_map(const Compute& compute, Sink& out) {
  F function = function_of<F>(compute);
  Emit<U> emit(out, compute.scope().cancel);
  for_each_record<T>(compute, emit, [&](const T& record) { function(record, emit); });
}

/// An Emit of values, which puts a key before each.
template <class K, class U>
struct EmitValue {
  Emit<std::pair<K, U>>& emit;
  const K& key;

  template <class... Parts>
  void operator()(Parts&&... parts) {
    emit(key, U(std::forward<Parts>(parts)...));
  }
  void operator()(U&& value) { emit(key, std::move(value)); }
};

template <class K, class V, class U, class F>
void compute_flat_map_values(const Compute& compute, Sink& out) {
  F function = function_of<F>(compute);
  Emit<std::pair<K, U>> emit(out, compute.scope().cancel);
  for_each_record<std::pair<K, V>>(compute, emit, [&](const std::pair<K, V>& pair) {
    EmitValue<K, U> emit_value{emit, pair.first};
    function(pair.second, emit_value);
  });
}

/// For a new RDD whose keys are where those of its first parent are.
template <class T>
Rdd<T> keys_in_place(Rdd<T> rdd) {
  rdd.node()->partitioning = rdd.node()->parents.front()->partitioning;
  return rdd;
}

}  // namespace detail

template <class T>
template <class F, class... Values>
auto Rdd<T>::map(F function, const Values&... values) const {
  auto bound = with(function, values...);
  using U = typename detail::Mapped<decltype(bound), T>::Type;
  return derive<U, detail::compute_map<T, U, decltype(bound)>>("map", {shipped(bound)});
}

template <class T>
template <class F, class... Values>
Rdd<T> Rdd<T>::filter(F keep, const Values&... values) const {
  auto bound = with(keep, values...);
  return detail::keys_in_place(
      derive<T, detail::compute_filter<T, decltype(bound)>>("filter", {shipped(bound)}));
}

template <class T>
template <class U, class F, class... Values>
Rdd<U> Rdd<T>::flat_map(F function, const Values&... values) const {
  auto bound = with(function, values...);
  return derive<U, detail::compute_flat_map<T, U, decltype(bound)>>("flat_map", {shipped(bound)});
}

template <class T>
template <class F, class... Values>
auto Rdd<T>::key_by(F key_of, const Values&... values) const {
  auto bound = with(key_of, values...);
  using U = std::pair<typename detail::Mapped<decltype(bound), T>::Type, T>;
  return derive<U, detail::compute_map<T, U, decltype(bound), detail::AsKey>>("key_by",
                                                                              {shipped(bound)});
}

template <class T>
auto Rdd<T>::keys() const -> Rdd<Key>
  requires KeyValue<T>
{
  return derive<Key, detail::compute_map<T, Key, detail::KeyOf>>("keys", {Bytes()});
}

template <class T>
auto Rdd<T>::values() const -> Rdd<Mapped>
  requires KeyValue<T>
{
  return derive<Mapped, detail::compute_map<T, Mapped, detail::ValueOf>>("values", {Bytes()});
}

template <class T>
template <class F, class... Values>
auto Rdd<T>::map_values(F function, const Values&... values) const
  requires KeyValue<T>
{
  auto bound = with(function, values...);
  using U = std::pair<Key, typename detail::Mapped<decltype(bound), Mapped>::Type>;
  return detail::keys_in_place(
      derive<U, detail::compute_map<T, U, decltype(bound), detail::ToValue>>("map_values",
                                                                             {shipped(bound)}));
}

template <class T>
template <class U, class F, class... Values>
auto Rdd<T>::flat_map_values(F function, const Values&... values) const -> Rdd<std::pair<Key, U>>
  requires KeyValue<T>
{
  auto bound = with(function, values...);
  return detail::keys_in_place(
      derive<std::pair<Key, U>, detail::compute_flat_map_values<Key, Mapped, U, decltype(bound)>>(
          "flat_map_values", {shipped(bound)}));
}

}  // namespace faro

#pragma GCC visibility pop
