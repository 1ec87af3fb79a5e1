#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace faro::test {

/// The path of a file in the checkout, such as "tests/vectors/partitioner.jsonl".
std::string source_path(std::string_view name);
/// The path of a file in the build tree, such as "bin/faro".
std::string build_path(std::string_view name);

/// Every file and folder under that one, while others may be removing some.
std::vector<std::string> paths_below(const std::string& folder);

}  // namespace faro::test
