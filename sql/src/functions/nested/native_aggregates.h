#pragma once

#include "duck/database.h"

namespace faro::sql::dialect {

/// Adds faro_skewness, faro_kurtosis and faro_distinct_estimate, which takes hashes.
void add_native_aggregates(Connection& connection);

}  // namespace faro::sql::dialect
