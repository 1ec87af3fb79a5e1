// Random queries must give what one DuckDB gives, also under the faults of the fault campaign.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "application.h"

namespace faro::sql {
namespace {

std::uint64_t rounds_or(std::uint64_t usual) { return asked_rounds > 0 ? asked_rounds : usual; }

// Each test has seeds of its own.
void try_random_queries(const std::string& master, const std::vector<std::string>& settings,
                        std::uint64_t test_number) {
  Application app(master, settings);
  make_random_tables(app.session, app.folder.path());
  std::uint64_t uncut = 0;
  for (std::uint64_t round = 0; round < rounds_or(40); ++round) {
    const std::uint64_t seed = (first_seed + round) * 10 + test_number;
    const RandomQuery query = random_query(seed);
    SCOPED_TRACE(fmt::format("round {}: {}", first_seed + round, query.text));
    EXPECT_NO_THROW(EXPECT_TRUE(app.agrees(query.text, query.ordered)));
    const std::string plan = app.explain(query.text);
    if (plan.find("The whole query") == std::string::npos) continue;
    ++uncut;
    fmt::print("{}\n{}\n", query.text, plan.substr(0, plan.find("\nStage")).substr(0, 500));
  }
  EXPECT_LE(uncut, rounds_or(40) / 20);
}

TEST(RandomQueries, AgreeWhenAllIsHashed) {
  try_random_queries(
      "local[2]", {"spark.sql.shuffle.partitions=3", "spark.sql.autoBroadcastJoinThreshold=-1"}, 0);
}

TEST(RandomQueries, AgreeWhenSomeSidesAreBroadcast) {
  try_random_queries(
      "local[2]", {"spark.sql.shuffle.partitions=4", "spark.sql.autoBroadcastJoinThreshold=1500"},
      1);
}

TEST(RandomQueries, AgreeWithTheDefaultSettings) { try_random_queries("local[2]", {}, 2); }

TEST(RandomQueries, AgreeInOneTask) {
  Application app("local[2]", {"spark.faro.sql.spread=never"});
  make_random_tables(app.session, app.folder.path());
  for (std::uint64_t round = 0; round < rounds_or(20); ++round) {
    const RandomQuery query = random_query((first_seed + round) * 10 + 3);
    EXPECT_TRUE(app.agrees(query.text, query.ordered));
  }
}

TEST(RandomQueries, AgreeAcrossProcesses) {
  try_random_queries("local-cluster[2,1,256]",
                     {"spark.sql.shuffle.partitions=3", "spark.sql.autoBroadcastJoinThreshold=1000",
                      "spark.shuffle.manager=hash", "spark.io.compression.codec=zstd"},
                     4);
}

// The fault strikes in the last stage, when there is the most to lose.
void play_rounds(const std::string& master, const std::vector<test::Fault::Kind>& kinds) {
  Application app(
      master, {"spark.sql.shuffle.partitions=3", "spark.task.maxFailures=20",
               "spark.sql.autoBroadcastJoinThreshold=500", "spark.stage.maxConsecutiveAttempts=20",
               "spark.locality.wait=0", "spark.shuffle.io.retryWait=10ms"});
  make_random_tables(app.session, app.folder.path());
  std::uint64_t struck = 0;
  for (std::uint64_t round = first_seed; round - first_seed < rounds_or(15); ++round) {
    const test::Fault fault{kinds[round % kinds.size()], round};
    const std::string tripwire = fmt::format("tripwire_{}_", round);
    app.add_tripwire(tripwire, fault);
    const std::string query = fmt::format("FROM ({}) AS t", random_query(round * 10 + 5).text);
    SCOPED_TRACE(fmt::format("round {} with {}: {}", round, fault.name(), query));
    Lines rows = app.run(fmt::format("{} WHERE {}(t::VARCHAR)", query, tripwire));
    Lines wanted = app.run_in_duckdb(query);
    std::ranges::sort(rows);
    std::ranges::sort(wanted);
    EXPECT_EQ(rows, wanted);
    struck += std::filesystem::exists(app.folder.path() + "/" + tripwire) ? 1 : 0;
    test::free_disk();
  }
  EXPECT_GT(struck, rounds_or(15) / 2);
}

TEST(SqlCampaign, ThreadsRecoverFromLostFiles) {
  using enum test::Fault::Kind;
  play_rounds("local[2]", {damage, remove, fill});
}

TEST(SqlCampaign, ProcessesRecoverFromLostExecutors) {
  using enum test::Fault::Kind;
  play_rounds("local-cluster[2,1,256]", {kill, damage, remove, kill, disconnect, pause});
}

}  // namespace
}  // namespace faro::sql
