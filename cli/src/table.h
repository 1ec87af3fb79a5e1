#pragma once

#include <string>
#include <vector>

namespace faro::cli {

using Row = std::vector<std::string>;

/// Prints rows to stdout, in columns that line up.
void print_table(const std::vector<Row>& rows);

}  // namespace faro::cli
