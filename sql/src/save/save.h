#pragma once

#include <string>
#include <vector>

#include "session/state.h"

namespace faro::sql {

/// Spark's buckets: each file has the rows of one, by the Murmur3 hash of these columns.
struct Buckets {
  int count = 0;
  std::vector<std::string> columns{};
};

enum class SaveMode : std::uint8_t { error, ignore, append, overwrite };
/// By Spark's name, in any case.
SaveMode save_mode(const std::string& name);

struct WriteRequest {
  std::string format = "parquet";
  Options options;
  std::string mode = "errorifexists";
  std::vector<std::string> partition_by;
  std::vector<std::string> sort_by;  ///< The columns that order the rows of each file.
  std::string path;
  Buckets buckets{};
  /// Each file has it in its name, and the committer is called so. By default it is random.
  std::string job{};
};

void save_files(SessionState& session, const Query& query, const WriteRequest& request);
/// Throws if save_files would refuse such rows.
void check_save(const Schema& schema, const WriteRequest& request);

/// SQL for a value of the column as Spark prints it in a folder's name, or else NULL.
std::string partition_text(const Field& column, const std::string& value);

}  // namespace faro::sql
