#pragma once

#include <hive_types.h>

#include "faro/sql/detail/server.h"
#include "message.h"

namespace faro::cli {

hive::TableSchema described(const sql::Schema& schema);

/// The answer to FetchResults.
struct FetchResponse {
  hive::Status status;
  sql::Schema schema;
  sql::detail::ResultPage page;

  void write(Protocol* out) const;
};

}  // namespace faro::cli
