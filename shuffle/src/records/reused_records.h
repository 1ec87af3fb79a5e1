#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "faro/serde/objects.h"
#include "faro/shuffle/batch.h"

/// A record that is assigned again and again keeps the memory of the largest value that it has had.
/// That saves allocations, but no budget counts it, so it must stay small.
namespace faro {

/// Whether the first `count` records, which must not have been moved from, own too much to keep.
inline bool own_too_much(const Objects& records, const faro_type& type, std::size_t count) {
  return type.heap_bytes(&type, records.data(), type.size, count) > kBatchBytes;
}

/// Replaces them with new ones, at another address.
inline void renew(Objects& records, const faro_type& type) {
  Objects fresh(type, records.size());
  std::destroy_at(&records);
  std::construct_at(&records, std::move(fresh));
}

inline void trim_records(Objects& records, const faro_type& type, std::size_t count) {
  if (own_too_much(records, type, count)) renew(records, type);
}

}  // namespace faro
