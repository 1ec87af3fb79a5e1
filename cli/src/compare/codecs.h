#pragma once

#include <string>
#include <vector>

#include "compare/choices.h"
#include "compare/sample.h"
#include "compare/timing.h"

namespace faro::cli::compare {

struct CodecResult {
  Choice choice;
  std::string fault;  ///< If there is one, there are no figures.
  double ratio = 0;   ///< Raw bytes for each stored byte.
  Spread compress;    ///< These two are raw bytes a second, on one core.
  Spread decompress;
  bool partial = false;  ///< It was too slow for all of the sample.
};

struct CodecResults {
  std::vector<CodecResult> rows;
  std::size_t rounds = 0;
  double cpu_share = 1;  ///< How much of a core the rounds had.
};

/// Verifies every round trip. It may take about `seconds` of CPU time, and measures less where it
/// must.
CodecResults measure_codecs(const Call& call, const std::vector<Choice>& choices,
                            const Sample& sample, double seconds);

}  // namespace faro::cli::compare
