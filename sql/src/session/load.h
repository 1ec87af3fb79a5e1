#pragma once

#include <string>
#include <vector>

#include "session/state.h"

namespace faro::sql {

struct ReadRequest {
  std::string format = "parquet";
  Options options;
  Schema schema;                   ///< If it is empty, the schema is inferred.
  std::vector<std::string> paths;  ///< Files, folders and globs.
  bool listed = false;             ///< Whether they are files, and just those to read.
};

/// Lists the files, and settles their schema.
Query load_files(SessionState& session, ReadRequest request);

}  // namespace faro::sql
