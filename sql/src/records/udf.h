#pragma once

#include "faro/sql/udf.h"
#include "session/state.h"

namespace faro::sql {

/// `load` names a LoadUdf, which takes the closure.
Udf make_udf(std::string name, FunctionId load, Bytes closure);

}  // namespace faro::sql
