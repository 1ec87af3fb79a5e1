#pragma once

#include <string>
#include <string_view>

namespace faro::test {

/// The path of a file in the checkout, such as "tests/vectors/partitioner.jsonl".
std::string source_path(std::string_view name);
/// The path of a file in the build tree, such as "bin/faro".
std::string build_path(std::string_view name);

}  // namespace faro::test
