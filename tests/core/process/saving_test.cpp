// What a save asks of the system, and the permissions of what faro writes.

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <map>
#include <mutex>

#include "programs.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/text.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;

/// Stands in for the device while it lives. Nothing is really synced meanwhile.
class Device {
 public:
  explicit Device(std::string output) : output_(std::move(output)) { current = this; }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { current = nullptr; }

  int sync(int descriptor) {
    const std::lock_guard lock(mutex_);
    struct stat status{};
    fstat(descriptor, &status);
    syncs_[status.st_ino] = fmt::format("{} {}", fs::exists(output_) ? "after" : "before",
                                        content_of(fmt::format("/proc/self/fd/{}", descriptor)));
    errno = EIO;
    return broken ? -1 : 0;
  }

  /// Whether it was last synced as it is now, and `when` relative to the output's rename.
  bool has(const std::string& path, std::string_view when) const {
    struct stat status{};
    stat(path.c_str(), &status);
    const auto sync = syncs_.find(status.st_ino);
    return sync != syncs_.end() && sync->second == fmt::format("{} {}", when, content_of(path));
  }

  bool untouched() const { return syncs_.empty() && written_back == 0; }

  static inline Device* current = nullptr;
  bool broken = false;
  std::atomic<std::uint64_t> written_back = 0;

 private:
  // A file's size, or the number of a folder's names that are not hidden.
  static std::uintmax_t content_of(const std::string& path) {
    if (!fs::is_directory(path)) return fs::file_size(path);
    std::uintmax_t names = 0;
    for (const auto& entry : fs::directory_iterator(path))
      names += entry.path().filename().string().starts_with('.') ? 0 : 1;
    return names;
  }

  std::string output_;
  std::mutex mutex_;
  std::map<ino_t, std::string> syncs_;
};

class Umask {
 public:
  explicit Umask(mode_t mask) : before_(umask(mask)) {}
  Umask(const Umask&) = delete;
  Umask& operator=(const Umask&) = delete;
  ~Umask() { umask(before_); }

 private:
  mode_t before_;
};

int mode_of(const std::string& path) { return static_cast<int>(fs::status(path).permissions()); }

TEST(Sync, CoversTheFilesAndTheirFolderBeforeTheRenameAndItsParentsAfter) {
  for (const bool as_objects : {false, true}) {
    const TempDir dir;
    const std::string out = dir / "new/out";
    const Device device(out);
    Context sc;
    save_numbers(sc, 1000, out, as_objects);
    for (const char* name : {"/part-00000", "/part-00001", "/_SUCCESS", ""})
      EXPECT_TRUE(device.has(out + name, "before")) << name;
    EXPECT_TRUE(device.has(dir / "new", "after"));
    EXPECT_TRUE(device.has(dir.path(), "after"));
  }
}

TEST(Sync, BeginsWhileATaskWrites) {
  const TempDir dir;
  const Device device(dir / "out");
  Context sc;
  save_texts(sc, std::vector(9, 1 << 20), dir / "out");
  EXPECT_EQ(device.written_back, 8 * kMiB);
}

TEST(Sync, CanBeTurnedOff) {
  const TempDir dir;
  const Device device(dir / "out");
  Context sc(Conf().set("spark.faro.output.sync", "false"));
  save_texts(sc, {3 << 20}, dir / "out");
  EXPECT_TRUE(device.untouched());
  EXPECT_TRUE(fs::exists(dir / "out/_SUCCESS"));
}

TEST(Sync, ThatFailsLeavesNoOutput) {
  const TempDir dir;
  Device device(dir / "out");
  device.broken = true;
  Context sc;
  EXPECT_TRUE(
      fails_with(ErrorCode::io, {"cannot sync"}, [&] { save_numbers(sc, 9, dir / "out"); }));
  EXPECT_TRUE(fs::is_empty(dir.path()));
}

TEST(LongLines, AreSavedWithoutACopy) {
  const Program program;
  const Outcome outcome = program.run({"long-line", "plain"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LT(std::stoi(outcome.out), 32) << "MiB more for a line of 64";
  EXPECT_EQ(fs::file_size(program.folder / "out/saved/part-00001"), 64 * kMiB + 5);
}

TEST(LongLines, KeepTheirPlaceAmongShortOnes) {
  constexpr int kPiece = 256 << 10;
  std::vector<int> lengths{kPiece - 1, 0, 3 * kPiece + 7, 5, 2 * kPiece};
  for (int length = kPiece - 20; length < kPiece + 3; ++length) lengths.push_back(length);
  std::string expected;
  for (const int length : lengths) expected += fmt::format("({},{})\n", letters(length), length);
  const TempDir dir;
  Context sc;
  save_texts(sc, lengths, dir / "out");
  EXPECT_TRUE(read_file(dir / "out/part-00000") == expected);
}

TEST(Permissions, OfStagingAndCheckpointFoldersFollowTheUmaskButNotThoseOfScratch) {
  for (const auto& [mask, modes] : {std::pair(002, "775 775 \n"), std::pair(027, "750 750 \n")}) {
    const TempDir dir;
    const Umask masked(mask);
    Context sc(Conf().set("spark.local.dir", dir / "scratch"));
    save_modes(sc, dir / "shared");
    EXPECT_EQ(read_file(dir / "shared/modes/part-00000"), modes);
    EXPECT_EQ(mode_of(fs::directory_iterator(dir / "scratch")->path()), 0700);
  }
}

TEST(Permissions, KeepOthersFromTheEventLogAndTheMetrics) {
  for (const mode_t mask : {0, 022, 077}) {
    const TempDir dir;
    const Umask masked(mask);
    Context sc(Conf()
                   .set("spark.eventLog.enabled", "true")
                   .set("spark.eventLog.dir", dir / "logs")
                   .set("spark.faro.metrics.file", dir / "metrics"));
    EXPECT_EQ(mode_of(paths_below(dir / "logs").at(0)), 0660);
    sc.stop();
    EXPECT_EQ(mode_of(paths_below(dir / "logs").at(0)), 0660);
    EXPECT_EQ(mode_of(dir / "metrics"), 0660 & ~mask);
  }
}

TEST(MetricsFile, ReplacesOtherContentOnlyByForce) {
  const TempDir dir;
  const std::string notes = dir.write("notes", "mine");
  const Words call{"run", "lines", dir.write("in", "a\n"), dir / "out"};
  const auto with = [&](Words options) {
    options.insert(options.begin(), call.begin(), call.end());
    return run_faro(options);
  };
  for (const Outcome& outcome :
       {with({"--metrics", notes}), with({"--conf", "spark.faro.metrics.file=" + notes})}) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(has(outcome.err, "--force")) << outcome.err;
  }
  EXPECT_EQ(read_file(notes), "mine");
  EXPECT_EQ(with({"--metrics", notes, "--force"}).status, 0);
  EXPECT_TRUE(has(read_file(notes), "\"stages\""));
}

}  // namespace
}  // namespace faro::test

// faro's libraries find these two before the C library's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int descriptor) {
  faro::test::Device* device = faro::test::Device::current;
  return device != nullptr ? device->sync(descriptor)
                           : static_cast<int>(syscall(SYS_fsync, descriptor));
}

extern "C" int sync_file_range(int /*descriptor*/, off64_t /*offset*/, off64_t bytes,
                               unsigned flags) {
  faro::test::Device* device = faro::test::Device::current;
  if (device != nullptr && flags == SYNC_FILE_RANGE_WRITE) device->written_back += bytes;
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
