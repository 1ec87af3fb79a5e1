#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "faro/core/context.h"

/// The jobs of `faro run`. They use only the public API, as any application would.
namespace faro::cli {

struct JobArguments {
  std::vector<Paths> inputs;
  std::string output;
  std::size_t partitions = 0;  ///< 0 leaves each of these to faro.
  std::size_t min_partitions = 0;
};

void wordcount(Context& sc, const JobArguments& job);
void lines(Context& sc, const JobArguments& job);
void sort(Context& sc, const JobArguments& job);
void sum(Context& sc, const JobArguments& job);
void inner_join(Context& sc, const JobArguments& job);
void pagerank(Context& sc, const JobArguments& job);

}  // namespace faro::cli
