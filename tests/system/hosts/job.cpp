// For each line of stdin, waits until three hosts take tasks, shuffles records that start with that
// line, checks their sums, and prints the hosts that made them.

#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "faro/faro.h"

namespace {

using Record = std::pair<std::string, std::int64_t>;

constexpr std::size_t kHosts = 3;
constexpr std::int64_t kKeys = 60'000;

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// Idle executors get one partition each.
faro::Rdd<std::int64_t> one_for_each_host(faro::Context& sc) {
  return sc.parallelize(std::vector<std::int64_t>{1, 10, 100}, kHosts);
}

void await_hosts(faro::Context& sc) {
  while (true) {
    const auto names =
        one_for_each_host(sc).map([](std::int64_t) { return host_name(); }).collect();
    if (std::set(names.begin(), names.end()).size() == kHosts) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

faro::Rdd<Record> sums(faro::Context& sc, const std::string& marker) {
  const auto records = [](std::int64_t factor, auto& emit, const std::string& start) {
    for (std::int64_t key = 0; key < kKeys; ++key)
      emit(Record(start + std::to_string(key), key * factor));
  };
  return one_for_each_host(sc).flat_map<Record>(records, marker).reduce_by_key(std::plus<>(), 6);
}

std::set<std::string> check(const faro::Rdd<Record>& sums, const std::string& marker) {
  std::set<Record> missing;
  for (std::int64_t key = 0; key < kKeys; ++key)
    missing.emplace(marker + std::to_string(key), key * 111);
  std::set<std::string> hosts;
  for (const auto& [sum, host] :
       sums.map([](const Record& sum) { return std::pair(sum, host_name()); }).collect()) {
    if (missing.erase(sum) == 0) throw std::runtime_error("wrong or repeated: " + sum.first);
    hosts.insert(host);
  }
  if (!missing.empty()) throw std::runtime_error("missing: " + missing.begin()->first);
  return hosts;
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [](faro::Context& sc) {
    std::vector<faro::Rdd<Record>> kept;  // So that the test can look at their files.
    for (std::string marker; std::getline(std::cin, marker);) {
      await_hosts(sc);
      std::string line = "right on";
      for (const std::string& host : check(kept.emplace_back(sums(sc, marker)), marker))
        line += " " + host;
      std::cout << line << '\n' << std::flush;
    }
  });
}
