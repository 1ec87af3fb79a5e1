#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "faro/core/compute.h"
#include "faro/core/rdd.h"

namespace faro {
namespace detail {

/// Makes a stream of the parent's records the task's result.
void collect_partition(const Compute& compute, const faro_type& type);
std::uint64_t count_records(Context& context, const std::shared_ptr<RddNode>& node);

template <class T>
void compute_collect(const Compute& compute, Sink&) {
  collect_partition(compute, type_of<T>());
}

}  // namespace detail

template <class T>
auto Rdd<T>::collect() const {
  const Plan& plan = context_->plans().for_records(type_of<T>());
  std::vector<Owned<T>> records;
  for (Bytes& result : context_->run_job(derive<T, detail::compute_collect<T>>("collect").node_)) {
    decode_owned<T>(plan, std::exchange(result, {}), records);
  }
  return records;
}

template <class T>
std::uint64_t Rdd<T>::count() const {
  return detail::count_records(*context_, node_);
}

}  // namespace faro
