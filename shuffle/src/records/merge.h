#pragma once

#include <vector>

#include "faro/shuffle/detail/sorter.h"

namespace faro {

struct MergeSpec {
  const RecordKernels& kernels;
  Order order;
  SpillFormat format;
  TaskScope scope;
};

/// Pushes the records of sorted runs in order, with those of an earlier run first among equals. It
/// takes several passes if the budget cannot hold a buffer for each run.
void merge_runs(std::vector<RecordSpill> runs, const MergeSpec& spec, Sink& out);

}  // namespace faro
