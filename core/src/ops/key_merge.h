#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "faro/core/compute.h"
#include "faro/core/detail/pairing.h"

namespace faro::detail {

using ReadSide = std::function<void(std::size_t side, Sink& out)>;

/// Gets the pairs of one key after another.
class KeyVisitor {
 public:
  virtual ~KeyVisitor() = default;
  /// Whether it takes the contents of the pairs that it visits.
  virtual bool takes_pairs() const = 0;
  /// One key's pairs on each side. They last until `flush`.
  virtual void visit(std::span<const Batch> sides) = 0;
  virtual void flush() = 0;
  /// The same for a key that may have any number. It must read each side once, and to its end.
  virtual void visit_long(const ReadSide& read) = 0;
};

/// Sorts each parent by the hashes of its keys, and walks them side by side. That is slower than a
/// table, but the keys come in the same order however much memory there is, and a key's pairs keep
/// theirs.
void merge_by_key(const Compute& compute, std::span<const PairKernels* const> parents,
                  KeyVisitor& visitor);

}  // namespace faro::detail
