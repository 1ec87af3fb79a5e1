// The bytes in which a query's rows travel between the driver and its executors.

#ifdef FARO_HAS_SQL

#include <fmt/core.h>

#include "duck/database.h"
#include "run/arrow_layout.h"
#include "support/temp_dir.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace chunks_target {

std::string rows_sql(int rows) {
  return fmt::format(
      "SELECT nullif(range, 2) AS n, repeat('ab', range * 3) AS s, "
      "[{{'k': range::VARCHAR, 'v': range(range)}}, NULL] AS l, [range, NULL]::INTEGER[2] AS a "
      "FROM range({})",
      rows);
}

sql::Database& database() {
  static const test::TempDir folder;
  static sql::Database one({.memory = 64 * kMiB, .spill_folder = folder.path()});
  return one;
}

void run(ByteView input) {
  static const sql::Columns columns = sql::Connection(database()).describe(rows_sql(1));
  constexpr std::array<std::size_t, 4> kAll{0, 1, 2, 3};
  const Bytes aligned = to_bytes(input);
  sql::ArrowLayout layout(columns.types);
  const sql::Chunk chunk(columns.types);
  refuses([&] {
    ByteView rest = aligned;
    const ArrowArray& array = layout.deserialize(rest);
    layout.fill(array, 0, static_cast<std::size_t>(array.length), kAll, chunk);
    Buffer again;
    layout.serialize(chunk, again);
  });
}

Inputs seeds() {
  Inputs inputs;
  sql::Connection connection(database());
  for (int rows = 1; rows <= 10; ++rows) {
    const auto result = connection.query(rows_sql(rows));
    Buffer bytes;
    sql::ArrowLayout(result->columns().types).serialize(*result->next(), bytes);
    inputs.push_back(to_bytes(bytes.view()));
  }
  return inputs;
}

}  // namespace chunks_target
}  // namespace

const Target kChunks{"chunks", chunks_target::run, chunks_target::seeds};

}  // namespace faro::fuzz

#endif
