#pragma once

#include "faro/core/compute.h"
#include "faro/core/emit.h"
#include "faro/core/rdd.h"
#include "faro/core/view_rules.h"

namespace faro {
namespace detail {

/// The function that a node was given as one of its arguments.
template <class F>
F function_of(const Compute& compute, std::size_t argument = 0) {
  return unship<F>(compute.arguments()[argument], compute.plans());
}

/// Calls `step` with each record of the parent. `buffer` is flushed before each batch goes.
template <class T, class Out, class Step>
void for_each_record(const Compute& compute, Out& buffer, Step step) {
  SinkOf sink([&](const Batch& batch) {
    buffer.set_backing(batch.backing);
    for (const T& record : batch.as<T>()) step(record);
    buffer.flush();
  });
  compute.read(sink);
}

template <class T, class U, class F>
void compute_map(const Compute& compute, Sink& out) {
  F function = function_of<F>(compute);
  BatchBuffer<U> buffer(out);
  for_each_record<T>(compute, buffer, [&](const T& record) { buffer.add(function(record)); });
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
  Rdd filtered = derive<T, detail::compute_filter<T, decltype(bound)>>("filter", {shipped(bound)});
  filtered.node_->placement = node_->placement;
  return filtered;
}

template <class T>
template <class U, class F, class... Values>
Rdd<U> Rdd<T>::flat_map(F function, const Values&... values) const {
  auto bound = with(function, values...);
  return derive<U, detail::compute_flat_map<T, U, decltype(bound)>>("flat_map", {shipped(bound)});
}

}  // namespace faro
