#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "random_query.h"
#include "support/temp_dir.h"
#include "system/campaign/faults.h"

namespace faro::sql {

using Lines = std::vector<std::string>;

/// How many seeds a test tries, and the first. `spread_test ROUNDS [FIRST_SEED]` sets them.
inline std::uint64_t asked_rounds = 0;
inline std::uint64_t first_seed = 0;

/// An application whose queries are spread, unless its settings say otherwise.
class Application {
 public:
  Application(const std::string& master, const std::vector<std::string>& settings);

  /// Each row as a text.
  Lines run(const std::string& query);
  /// The same from the driver's database alone.
  Lines run_in_duckdb(const std::string& query);
  testing::AssertionResult agrees(const std::string& query, bool ordered = false);
  std::string explain(const std::string& query);
  /// The rows in each partition of the query's chunk node.
  std::vector<std::uint64_t> partition_rows(const Query& query);

  /// Adds a function of one text that is always true. Its first call in any process brings the
  /// fault, and creates the file `name` in the folder.
  void add_tripwire(const std::string& name, test::Fault fault);

  test::TempDir folder;
  test::TempDir scratch;
  Context context;
  SessionState session{context};
};

}  // namespace faro::sql
