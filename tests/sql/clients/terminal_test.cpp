#include <gtest/gtest.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "hive_client.h"
#include "support/eventually.h"
#include "support/paths.h"

namespace faro::test {
namespace {

/// `faro sql` on a terminal of its own.
class Terminal {
 public:
  Terminal(const TempDir& home, const std::string& master) {
    const std::string faro = build_path("bin/faro");
    const std::string variable = "HOME=" + home.path();
    const winsize size{.ws_row = 24, .ws_col = 200};
    id_ = forkpty(&keyboard_, nullptr, nullptr, &size);
    if (id_ != 0) return;
    execlp("env", "env", "-C", home.path().c_str(), variable.c_str(), "TERM=xterm", faro.c_str(),
           "sql", "--master", master.c_str(), nullptr);
    _exit(127);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    if (id_ > 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
    close(keyboard_);
  }

  void press(std::string_view keys) const {
    EXPECT_EQ(write(keyboard_, keys.data(), keys.size()), std::ssize(keys));
  }
  /// Waits for the text, after what was found before.
  void expect(std::string_view text) {
    if (!eventually([&] { return has_shown(text); }))
      throw std::runtime_error(std::string(text) + " is not in\n" + screen_);
    screen_.erase(0, screen_.find(text) + text.size());
  }
  /// libedit draws its prompt before it turns the terminal's own editing off.
  void type(std::string_view keys, std::string_view prompt = "faro> ") {
    expect(prompt);
    termios mode{};
    eventually([&] { return tcgetattr(keyboard_, &mode) == 0 && (mode.c_lflag & ICANON) == 0; });
    press(keys);
  }
  int exit_status() {
    int status = -1;
    waitpid(std::exchange(id_, 0), &status, 0);
    return status;
  }

 private:
  bool has_shown(std::string_view text) {
    std::string more(1 << 16, '\0');
    pollfd ready{keyboard_, POLLIN, 0};
    if (poll(&ready, 1, 0) > 0)
      screen_.append(more, 0, std::max<ssize_t>(read(keyboard_, more.data(), more.size()), 0));
    std::erase(screen_, '\r');
    return screen_.find(text) != std::string::npos;
  }

  int keyboard_ = -1;
  pid_t id_ = 0;
  std::string screen_;
};

TEST(SqlShell, EditsLinesAndKeepsTheirHistory) {
  const TempDir home;
  {
    Terminal shell(home, "local[1]");
    shell.type("SELECT '日本;' AS a,\n");
    shell.type("\t2 AS bé\x7f;\n", "    > ");
    shell.expect("a      b\n-----  -\n日本;  2\n1 row in ");
    shell.type(" SELECT nope;\n");
    shell.expect("faro: ");
    shell.type("SELECT 'unfinished\n");
    shell.type("\x03", "    > ");
    shell.type(" CREATE TEMP VIEW v AS SELECT 6 * 7 AS n; SELECT * FROM v;\n");
    shell.expect("Done in ");
    shell.expect("42\n1 row in ");
    shell.type("\x04");
    EXPECT_EQ(shell.exit_status(), 0);
  }
  using enum std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(home / ".faro_history").permissions(),
            owner_read | owner_write);
  Terminal shell(home, "local[1]");
  shell.type("\x1b[A\n");
  shell.expect("日本;  2\n");
  shell.type("quit\n");
  EXPECT_EQ(shell.exit_status(), 0);
}

TEST(SqlShell, CtrlCCancelsOnlyTheQuery) {
  struct Case {
    const char* master;
    const char* statement;
    const char* sign;  // That it runs.
  };
  // A statement of DuckDB's that is no query runs in the driver, without a job.
  const char* const in_driver =
      "SET spark.faro.sql.dialect=duckdb; "
      "CREATE TABLE t AS SELECT max(a + 1) FROM range(9000000000000) t(a)";
  for (const auto& [master, statement, sign] :
       {Case{"local[2]", kEndlessQuery, "Running for"},
        Case{"local[2]", "SELECT a FROM range(9000000000000) t(a)", "\n5000\n"},
        Case{"local-cluster[2,1,512]", kEndlessQuery, "[Stage"},
        Case{"local-cluster[2,1,512]", in_driver, "Running."}}) {
    const TempDir home;
    Terminal shell(home, master);
    shell.type("CREATE TEMP VIEW v AS SELECT 6 * 7 AS n;\n");
    shell.type(statement + std::string("; DROP VIEW v;\n"));
    shell.expect(sign);
    shell.press("\x03");
    shell.expect("faro: the statement was cancelled");
    shell.type("SELECT n + sum(a) FROM v, range(3) t(a) GROUP BY n;\n");
    shell.expect("\n45\n");
    shell.type("exit;\n");
    EXPECT_EQ(shell.exit_status(), 0);
  }
}

}  // namespace
}  // namespace faro::test
