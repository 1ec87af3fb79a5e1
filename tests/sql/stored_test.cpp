#include <gtest/gtest.h>

#include "run/run.h"

namespace faro::sql {
namespace {

class Stored : public testing::Test {
 protected:
  std::vector<std::string> lines(const Query& query) {
    std::vector<std::string> lines;
    run_query(session, {"SELECT t::VARCHAR FROM (" + query.text + ") t"}, [&](const Chunk& chunk) {
      const auto* values = static_cast<duckdb_string_t*>(duckdb_vector_get_data(chunk.vector(0)));
      for (std::size_t row = 0; row < chunk.size(); ++row)
        lines.emplace_back(string_of(values[row]));
    });
    return lines;
  }

  Context context{Conf().set("spark.master", "local[2]")};
  SessionState session{context};
};

TEST_F(Stored, EachTypeComesBackFromAShuffle) {
  const Query all{"SELECT t.* FROM test_all_types() t, range(700) ORDER BY range, bool"};
  const Query stored = store(session, chunk_node(session, all), session.describe(all));
  EXPECT_EQ(lines(stored).size(), 2100);
  EXPECT_TRUE(lines(stored) == lines(all));
}

}  // namespace
}  // namespace faro::sql
