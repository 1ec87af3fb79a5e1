#pragma once

#include "faro/sql/column.h"
#include "faro/sql/row.h"

namespace faro::sql {

/// A collected value of this type, which is not nested.
Column literal_of(const Cell& cell, const DataType& type);

}  // namespace faro::sql
