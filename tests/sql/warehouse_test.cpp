// Real processes that share a warehouse, and that die in it.

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <list>

#include "catalog_fixture.h"
#include "commands/statement.h"
#include "run/run.h"
#include "support/eventually.h"
#include "support/process.h"

namespace faro::sql {
namespace {

// A rename or a removal. SQLite too commits by removing a file.
bool is_at_a_step(pid_t child) {
  __ptrace_syscall_info call{};
  ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call);
  std::vector<std::uint64_t> steps{SYS_renameat2, SYS_unlinkat, SYS_linkat};
#ifdef SYS_rename
  steps.insert(steps.end(), {SYS_rename, SYS_renameat, SYS_unlink, SYS_link, SYS_rmdir});
#endif
  return call.op == PTRACE_SYSCALL_INFO_ENTRY && std::ranges::count(steps, call.entry.nr) > 0;
}

// Sends SIGKILL just before the main thread's step of that number. Returns false if it ends first.
bool kill_at_step(std::vector<std::string> command, int step) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) execv(words[0], words.data());
    _exit(127);
  }
  int status = 0;
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
    ptrace(PTRACE_SETOPTIONS, child, nullptr, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
    const bool is_traced = (WSTOPSIG(status) & 0x7F) == SIGTRAP;
    if (is_traced && is_at_a_step(child) && --step == 0) kill(child, SIGKILL);
    ptrace(PTRACE_SYSCALL, child, nullptr, is_traced ? 0 : WSTOPSIG(status));
  }
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

class Warehouses : public CatalogFixture {
 protected:
  std::vector<std::string> command(const std::string& script) const {
    std::vector<std::string> words{test::build_path("bin/faro"), "sql", "--format=csv", "-e",
                                   script};
    for (const Conf::Entry& entry : settings().entries())
      words.push_back("--conf=" + entry.key + "=" + entry.value);
    return words;
  }

  // Reading the names cleans up, so the layout comes after them.
  std::string state() const {
    std::string text;
    for (const Row& table : spark.sql("SHOW TABLES").collect())
      text += table.text() + rows("SELECT * FROM " + table.get<std::string>(1));
    return text + " " + layout();
  }

  void kill_everywhere(const std::string& statement) {
    namespace fs = std::filesystem;
    run({"CREATE TABLE t USING csv PARTITIONED BY (k) AS VALUES (1, 'a'), (2, 'b') t(n, k)"});
    fs::copy(warehouse, folder / "old", fs::copy_options::recursive);
    const std::string old_state = state();
    run({statement});
    const std::string new_state = state();
    ASSERT_NE(old_state, new_state);
    for (int step = 1;; ++step) {
      fs::remove_all(warehouse);
      fs::copy(folder / "old", warehouse, fs::copy_options::recursive);
      ASSERT_TRUE(kill_at_step(command(statement), step)) << "at step " << step;
      const std::string left = layout();
      const std::string found = state();
      ASSERT_TRUE(found == old_state || found == new_state) << "at step " << step << ": " << found;
      if (found == new_state && left == layout()) return;
    }
  }
};

TEST_F(Warehouses, AKilledAppendAddsAllOrNothing) {
  kill_everywhere("INSERT INTO t VALUES (3, 'a'), (4, 'c')");
}

TEST_F(Warehouses, AKilledOverwriteLeavesTheOldTableOrTheNew) {
  kill_everywhere("INSERT OVERWRITE t VALUES (3, 'a'), (4, 'c')");
}

TEST_F(Warehouses, AKilledCreateLeavesAllOrNothing) {
  kill_everywhere("CREATE TABLE u AS SELECT 1 AS n");
}

TEST_F(Warehouses, AKilledRenameLeavesOneName) { kill_everywhere("ALTER TABLE t RENAME TO u"); }

TEST_F(Warehouses, ProcessesWriteAtOnceAndLoseNothing) {
  std::string script = "CREATE TABLE IF NOT EXISTS t (n BIGINT) USING csv;";
  for (int i = 0; i < 5; ++i) script += "INSERT INTO t SELECT count(*) FROM t;";
  std::list<test::Process> writers;
  for (int i = 0; i < 3; ++i) writers.emplace_back(command(script));
  for (test::Process& writer : writers) {
    const test::Outcome outcome = writer.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
  // Each write has seen all before it.
  EXPECT_EQ(rows("SELECT count(*), count(DISTINCT n), max(n) FROM t"), "[15,15,14]");
}

TEST_F(Warehouses, AQueryKeepsItsFilesWhileAnotherProcessOverwritesThem) {
  run({"CREATE TABLE t USING csv AS SELECT id FROM range(3)"});
  const auto reader = detail::shared_state(spark)->new_session();
  std::optional<Query> old = run_statement(*reader, "SELECT * FROM t");
  test::Process writer(command("INSERT OVERWRITE t VALUES (7)"));
  ASSERT_TRUE(test::eventually([&] {
    // It is never some of both.
    const Query now = *run_statement(*detail::shared_state(spark), "SELECT string(sum(id)) FROM t");
    const std::string sum = detail::shared_state(spark)->connection().texts(now.text)[0][0];
    EXPECT_TRUE(sum == "3" || sum == "7") << sum;
    return sum == "7";
  }));
  std::size_t count = 0;
  run_query(*reader, *old, [&](const Chunk& chunk) { count += chunk.size(); });
  EXPECT_EQ(count, 3);
  old.reset();
  EXPECT_EQ(writer.wait().status, 0);
  EXPECT_EQ(layout(), "t t/part.csv");
}

}  // namespace
}  // namespace faro::sql
