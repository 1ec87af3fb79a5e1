#pragma once

#include <cstddef>
#include <functional>

#include "core/model/rows.h"
#include "faro/core/rdd.h"

/// Random pipelines of operators, beside a sequential model of each.
namespace faro::test {

/// An RDD, and the rows that it must have in some order.
struct Both {
  Rdd<Row> rdd;
  Rows rows;
};

struct Shape {
  std::size_t rows;        ///< Of each source at most, or exactly if keys are padded.
  std::size_t padding;     ///< Long keys fill memory with few rows.
  std::size_t partitions;  ///< At most.
  std::size_t steps;
};

/// So many consecutive seeds start with each kind.
std::size_t kinds_of_step();

/// Each step reads all of the RDD before it, and perhaps an earlier one. Some steps run jobs.
/// `between` may replace the source's RDD, and each step's, by another with the same rows.
Both random_pipeline(Context& sc, const Shape& shape, std::size_t seed,
                     const std::function<void(Both&)>& between = {});

}  // namespace faro::test
