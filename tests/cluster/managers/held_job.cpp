#include "held_job.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <thread>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/faro.h"
#include "support/eventually.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;
using Count = std::pair<std::string_view, long>;

constexpr int kWords = 40'000;
std::string nth_word(int n) { return fmt::format("w{}", n * n % 1009); }

bool note_and_wait(const Count&) {
  const std::string& folder = held_folder;
  if (fs::exists(folder + "/released")) return true;
  write_file(fmt::format("{}/executors/{}", folder, getpid()), {});
  while (!fs::exists(folder + "/released"))
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return true;
}

}  // namespace

void held_word_count(Context& sc) {
  const std::string& folder = sc.arguments().at(1);
  fmt::print("{} cores\n", sc.default_parallelism());
  sc.text_file(folder + "/words", 8)
      .flat_map<Count>([](std::string_view line, auto& emit) {
        for_each_word(line, [&](std::string_view word) { emit(word, 1); });
      })
      .reduce_by_key(std::plus<>(), 8)
      .filter(fn<note_and_wait>)
      .save_as_text_file(folder + "/counts", " ");
}

std::string cluster_variable(const char* name) {
  const char* value = secure_getenv(name);
  if (value == nullptr) throw Error(ErrorCode::failed, "run this under scripts/with-cluster");
  return value;
}

HeldJob::HeldJob(const std::string& settings, Words wrapper, bool own_scratch) {
  std::string text;
  for (int n = 0; n < kWords; ++n) text += nth_word(n) + (n % 7 == 0 ? '\n' : ' ');
  folder_.write("words", text);
  fs::create_directory(folder_ / "executors");
  fs::create_directory(folder_ / "scratch");
  const std::string scratch = own_scratch ? "spark.local.dir " + folder_ / "scratch" : "";
  const std::string file = folder_.write(
      "settings", fmt::format("{}\nspark.faro.cluster.timeout 5min\n{}", scratch, settings));
  wrapper.insert(wrapper.end(),
                 {fs::read_symlink("/proc/self/exe"), kHeldWordCount, folder_.path(), "--master",
                  cluster_variable("FARO_CLUSTER_MASTER"), "--properties-file", file});
  process_.emplace(wrapper);
}

std::set<pid_t> HeldJob::await_executors(std::size_t count) const {
  std::set<pid_t> executors;
  const bool enough = eventually([&] {
    for (const auto& note : fs::directory_iterator(folder_ / "executors"))
      executors.insert(std::stoi(note.path().filename()));
    return executors.size() >= count;
  });
  if (!enough) throw Error(ErrorCode::failed, fmt::format("{} executors ran", executors.size()));
  return executors;
}

Outcome HeldJob::finish() {
  folder_.write("released", "");
  Outcome outcome = wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::map<std::string, int> counts;
  for (int n = 0; n < kWords; ++n) ++counts[nth_word(n)];
  std::multiset<std::string> expected;
  for (const auto& [word, count] : counts) expected.insert(fmt::format("{} {}", word, count));
  std::multiset<std::string> lines;
  for (const auto& part : fs::directory_iterator(folder_ / "counts")) {
    for (const std::string& line : split_list(read_file(part.path()), '\n')) lines.insert(line);
  }
  EXPECT_EQ(lines, expected);
  EXPECT_TRUE(eventually([&] { return scratch_is_empty(); }))
      << run({"find", folder_ / "scratch"}).out;
  return outcome;
}

bool HeldJob::scratch_is_empty() const { return fs::is_empty(folder_ / "scratch"); }

}  // namespace faro::test
