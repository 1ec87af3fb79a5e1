#pragma once

#include "compare/sample.h"

namespace faro::cli::compare {

/// Verifies and decompresses all blocks if they fit the budget, and else those at places that are
/// spread evenly over the stored bytes. Throws at the first fault that it meets.
Sample sample_shuffles(const Call& call, const std::vector<std::string>& paths, std::size_t budget);

}  // namespace faro::cli::compare
