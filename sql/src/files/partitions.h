#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faro/sql/types.h"

namespace faro::sql {

// Spark's `key=value` folders.

/// Nothing stands for a null.
using PartitionValue = std::optional<std::string>;

/// Such as "day=2024-01-01". As in Spark, an empty text is written as a null is.
std::string partition_folder(std::string_view column, const PartitionValue& value);
/// The columns and values of the `key=value` folders in a relative path. The file's own name has
/// none.
std::vector<std::pair<std::string, PartitionValue>> partitions_in(std::string_view path);
/// The first of INT, BIGINT, DOUBLE and DATE that prints all the values as they are, or else
/// STRING.
DataType partition_type(const std::vector<PartitionValue>& values);

}  // namespace faro::sql
