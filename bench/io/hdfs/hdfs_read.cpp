// Reads a file again and again, in the steps in which text is read, and prints each round's MB/s.
//
// Usage: hdfs_read URL ROUNDS

#include <chrono>
#include <cstdio>
#include <string>

#include "faro/io/compressed_files.h"
#include "faro/io/file_systems.h"
#include "faro/io/stores.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: hdfs_read URL ROUNDS\n", stderr);
    return 2;
  }
  const faro::FileSystems systems({});
  const std::string url = systems.resolve(argv[1]);
  faro::Bytes step(faro::kTextStep);
  for (int round = std::stoi(argv[2]); round > 0; --round) {
    const auto start = std::chrono::steady_clock::now();
    const auto file = systems.of(url).open(url);
    faro::will_read(*file, {0, file->status().size});
    std::uint64_t bytes = 0;
    while (const std::size_t size = file->read_at(bytes, step)) bytes += size;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::printf("%.1f\n", static_cast<double>(bytes) / 1e6 / taken.count());
  }
}
