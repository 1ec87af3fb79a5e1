#include "harness.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "faro/base/text.h"
#include "faro/faro.h"
#include "support/paths.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

void compute_ones(const Compute& compute, Sink& out) {
  const auto count = decode_value<std::int64_t>(compute.plans(), compute.arguments()[0]);
  const std::int64_t end = count * (compute.partition() + 1) / compute.partitions();
  std::vector<Pair> batch;
  for (std::int64_t next = count * compute.partition() / compute.partitions(); next < end;) {
    compute.scope().cancel.check();
    batch.clear();
    while (next < end && batch.size() < kMaxBatch) batch.emplace_back(next++, 1);
    out.push({batch.data(), batch.size()});
  }
}

std::vector<Visit> read_visits(const std::string& path) {
  std::vector<Visit> visits;
  std::ifstream lines(path);
  for (Visit visit{}; lines >> visit.partition >> visit.process;) visits.push_back(visit);
  return visits;
}

bool claim(const std::string& path, std::uint32_t times) {
  for (std::uint32_t time = 0; time < times; ++time) {
    const int file =
        open(fmt::format("{}.{}", path, time).c_str(), O_CREAT | O_EXCL | O_WRONLY, 0600);
    if (file >= 0) return close(file) == 0;
  }
  return false;
}

struct Status {
  char state = 'X';
  pid_t parent = 0;
};

Status status_of(pid_t process) {
  std::ifstream file(fmt::format("/proc/{}/stat", process));
  std::string id_and_name;
  Status status;
  std::getline(file, id_and_name, ')') >> status.state >> status.parent;
  return status;
}

// An id may have passed to a process that is none of this test's.
void kill_if_child(pid_t process, pid_t driver) {
  if (status_of(process).parent == driver) kill(process, SIGKILL);
}

void spring(Trap::Action action, const std::string& path, const CancelFlag& cancel) {
  if (action == Trap::Action::fail) throw std::runtime_error("the trap has sprung");
  if (action == Trap::Action::kill_all) {
    for (const Visit visit : read_visits(fs::path(path).parent_path() / "all")) {
      if (visit.process != getpid()) kill_if_child(visit.process, getppid());
    }
  }
  if (action == Trap::Action::kill || action == Trap::Action::kill_all) raise(SIGKILL);
  if (action == Trap::Action::freeze) raise(SIGSTOP);
  while (!fs::exists(path + ".released")) {
    if (action == Trap::Action::wait) cancel.check();
    std::this_thread::sleep_for(2ms);
  }
}

void compute_probe(const Compute& compute, Sink& out) {
  const std::string path(as_text(compute.arguments()[0]));
  const auto trap = unship<Trap>(compute.arguments()[1], compute.plans());
  const std::string line = fmt::format("{} {}\n", compute.partition(), getpid());
  for (const fs::path& log : {fs::path(path).parent_path() / "all", fs::path(path)})
    std::ofstream(log, std::ios::app) << line;

  bool armed = trap.action != Trap::Action::none && trap.partition == compute.partition();
  const auto reach = [&](Trap::Moment moment) {
    if (moment == trap.moment && std::exchange(armed, false) && claim(path, trap.times))
      spring(trap.action, path, compute.scope().cancel);
  };
  reach(Trap::Moment::start);
  SinkOf pass([&](const Batch& batch) {
    out.push(batch);
    reach(Trap::Moment::first_batch);
  });
  compute.read(pass);
  reach(Trap::Moment::end);
}

}  // namespace

Pairs ones(Context& sc, std::int64_t count, std::uint32_t partitions) {
  return {sc, sc.new_node("ones", partitions,
                          {function_id<compute_ones>(), {encode_value(sc.plans(), count)}})};
}

Pairs sum_by_remainder(const Pairs& pairs, std::int64_t divisor) {
  return pairs.map([divisor](const Pair& pair) { return Pair(pair.first % divisor, pair.second); })
      .reduce_by_key(std::plus<>(), 4);
}

Pairs with_random_keys(const Pairs& pairs) {
  return pairs.map([](const Pair& pair) {
    thread_local std::mt19937 random(std::random_device{}());
    return Pair(random() % 1000, pair.second);
  });
}

Pairs counted(const Pairs& pairs, Accumulator<std::int64_t> total) {
  return pairs.map([total](const Pair& pair) {
    total += pair.second;
    return pair;
  });
}

Pairs kept_on_disk(const Pairs& pairs) {
  return pairs.persist(StorageLevel::disk_only).checkpoint();
}

std::vector<Pair> sorted(const Pairs& pairs) {
  std::vector<Pair> all = pairs.collect();
  std::ranges::sort(all);
  return all;
}

std::int64_t sum_of_values(const Pairs& pairs) {
  std::int64_t sum = 0;
  for (const Pair& pair : pairs.collect()) sum += pair.second;
  return sum;
}

void save(const Pairs& pairs, const std::string& folder) { pairs.save_as_text_file(folder); }

Pairs Probes::add(const Pairs& pairs, const std::string& name, Trap trap) const {
  Context& sc = pairs.context();
  Code code{function_id<compute_probe>(),
            {to_bytes(as_bytes(folder_ + "/" + name)), ship(trap, sc.plans())}};
  return {sc, sc.new_child(pairs.node(), name, std::move(code))};
}

std::vector<Visit> Probes::visits(const std::string& name) const {
  return read_visits(folder_ + "/" + name);
}

bool Probes::sprung(const std::string& name) const {
  return fs::exists(folder_ + "/" + name + ".0");
}

void Probes::release(const std::string& name) const {
  write_file(folder_ + "/" + name + ".released", {});
}

bool is_running(pid_t process) {
  const char state = status_of(process).state;
  return state != 'X' && state != 'Z';
}

void kill_executor(pid_t process) {
  kill_if_child(process, getpid());
  EXPECT_TRUE(eventually([&] { return status_of(process).parent != getpid(); }));
}

std::vector<fs::path> files_named(const std::string& folder, std::string_view prefix) {
  std::vector<fs::path> files;
  for (const fs::path path : paths_below(folder)) {
    if (path.filename().string().starts_with(prefix)) files.push_back(path);
  }
  return files;
}

std::size_t count_files(const std::string& folder, std::string_view prefix) {
  return files_named(folder, prefix).size();
}

Application::Application(const std::string& master, Conf conf)
    : sc(conf.set("spark.master", master)
             .set("spark.local.dir", scratch.path())
             .set("spark.log.level", "error")) {}

Application::~Application() {
  sc.stop();
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

void Application::await_executors(std::size_t count) {
  EXPECT_TRUE(eventually([&] {
    const std::string name = fmt::format("round-{}", rounds_++);
    probes.add(ones(sc, 0, sc.default_parallelism()), name).count();
    std::set<pid_t> processes;
    for (const Visit visit : probes.visits(name)) processes.insert(visit.process);
    return processes.size() >= count;
  }));
}

}  // namespace faro::test
