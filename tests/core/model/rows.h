#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faro/core/context.h"

namespace faro::test {

/// Most tests use one type of record, so that they share the operators' code.
using Row = std::pair<std::string_view, std::int64_t>;
using Rows = std::vector<std::pair<std::string, std::int64_t>>;
using Numbers = std::vector<std::int64_t>;

Numbers range(std::size_t count);
Rows sorted(Rows rows);
/// The keys' bytes are overwritten after each batch, so a view that is kept gives a wrong row.
Rdd<Row> rdd_of(Context& sc, const Rows& rows, std::size_t slices);

}  // namespace faro::test
