#pragma once

#include <string>
#include <vector>

#include "session/state.h"

namespace faro::sql {

struct WriteRequest {
  std::string format = "parquet";
  Options options;
  std::string mode = "errorifexists";  ///< Or error, append, overwrite or ignore, in any case.
  std::vector<std::string> partition_by;
  std::vector<std::string> sort_by;  ///< The columns that order the rows of each file.
  std::string path;
};

void save_files(SessionState& session, const Query& query, const WriteRequest& request);

}  // namespace faro::sql
