#pragma once

#include <string>

#include "faro/sql/types.h"

namespace faro::sql::dialect {

/// A type as `typeof` and DESCRIBE show it, such as "map<string,struct<a:int>>".
std::string catalog_text(const DataType& type);

}  // namespace faro::sql::dialect
