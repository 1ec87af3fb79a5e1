#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <future>
#include <thread>

#include "faro/faro.h"
#include "harness.h"

namespace faro::test {
namespace {

/// While it lives, a write to the descriptor waits, as it would for a disk that hangs.
class Stall {
 public:
  explicit Stall(int file) : file_(file), original_(dup(file)) {
    if (pipe(pipe_.data()) != 0) throw_errno("create", "a pipe");
    const std::string filling(static_cast<std::size_t>(fcntl(pipe_[1], F_GETPIPE_SZ)), 'x');
    EXPECT_EQ(write(pipe_[1], filling.data(), filling.size()), std::ssize(filling));
    dup2(pipe_[1], file);
    close(pipe_[1]);
  }
  Stall(const Stall&) = delete;
  Stall& operator=(const Stall&) = delete;
  ~Stall() { close(original_); }

  /// Lets the writes go on, runs `finish`, and returns what was written.
  std::string release(const std::function<void()>& finish) {
    std::string text;
    std::thread reader([&] {
      std::array<char, 4096> piece{};
      for (ssize_t size = 0; (size = read(pipe_[0], piece.data(), piece.size())) > 0;)
        text.append(piece.data(), static_cast<std::size_t>(size));
    });
    finish();
    if (file_ == STDERR_FILENO) dup2(original_, file_);
    reader.join();
    close(pipe_[0]);
    return text;
  }

 private:
  int file_;
  int original_;
  std::array<int, 2> pipe_{};
};

/// Runs jobs while `file` takes nothing, and returns what it gets afterwards.
std::string written_after_jobs(Context& sc, int file) {
  const TempDir notes;
  const Pairs pairs = Probes(notes.path()).add(ones(sc, 10, 2), "flaky", {Trap::Action::fail});
  Stall stall(file);
  auto jobs = std::async(std::launch::async, [&] { return pairs.count() + pairs.count(); });
  const bool ended = jobs.wait_for(std::chrono::minutes(1)) == std::future_status::ready;
  const std::string text = stall.release([&] {
    jobs.wait();
    sc.stop();
  });
  EXPECT_TRUE(ended);
  EXPECT_EQ(jobs.get(), 20);
  return text;
}

TEST(EventLoop, DoesNotWaitForTheEventLog) {
  const TempDir dir;
  Context sc(Conf()
                 .set("spark.master", "local[2,2]")
                 .set("spark.eventLog.enabled", "true")
                 .set("spark.eventLog.dir", dir.path()));
  int log = -1;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    if (read_symlink(entry).extension() == ".inprogress") log = std::stoi(entry.path().filename());
  }
  ASSERT_GE(log, 0);
  const std::string text = written_after_jobs(sc, log);
  EXPECT_LT(text.rfind("SparkListenerJobEnd"), text.find("SparkListenerApplicationEnd"));
}

TEST(EventLoop, DoesNotWaitForStderr) {
  Context sc(Conf()
                 .set("spark.master", "local[2,2]")
                 .set("spark.ui.showConsoleProgress", "false")
                 .set("spark.log.level", "info"));
  EXPECT_NE(written_after_jobs(sc, STDERR_FILENO).find("the trap has sprung"), std::string::npos);
}

}  // namespace
}  // namespace faro::test
