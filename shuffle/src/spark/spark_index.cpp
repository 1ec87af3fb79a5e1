#include "faro/shuffle/detail/spark_index.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/checksum.h"
#include "faro/base/disk.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/shuffle/ids.h"

namespace faro::detail {
namespace {

[[noreturn]] void fault(const std::string& place, const std::string& cause) {
  throw Error(ErrorCode::bad_data, place + ": " + cause);
}

std::vector<std::uint64_t> read_numbers(const std::string& path) {
  const auto file = local_disk().open(path, OpenMode::read);
  const std::uint64_t size = file->size();
  if (size > kSparkNumberSize * (kMaxShufflePartitions + 1)) {
    fault(quote_if_needed(path),
          fmt::format("it has more than the limit of {} partitions", kMaxShufflePartitions));
  }
  if (size % kSparkNumberSize != 0) {
    fault(place_of(path, size / kSparkNumberSize, size),
          "it is cut short, inside a number of 8 bytes");
  }
  std::vector<std::uint64_t> numbers(size / kSparkNumberSize);
  file->read_exactly(0, {reinterpret_cast<std::uint8_t*>(numbers.data()), size});
  for (std::uint64_t& number : numbers) number = swap_bytes(number);
  return numbers;
}

}  // namespace

std::string place_of(const std::string& path, std::uint64_t partition, std::uint64_t offset) {
  return fmt::format("{}, partition {}, at byte {}", quote_if_needed(path), partition, offset);
}

std::vector<std::uint64_t> read_spark_index(const std::string& path) {
  std::vector<std::uint64_t> offsets = read_numbers(path);
  if (offsets.size() < 2) {
    fault(place_of(path, 0, offsets.size() * kSparkNumberSize),
          "it is cut short, before a partition's end");
  }
  if (offsets[0] != 0) {
    fault(place_of(path, 0, 0), fmt::format("the first offset is {}, and not 0", offsets[0]));
  }
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    if (offsets[i] >= offsets[i - 1]) continue;
    fault(place_of(path, i - 1, i * kSparkNumberSize),
          fmt::format("it would end at {}, before its start at {}", offsets[i], offsets[i - 1]));
  }
  return offsets;
}

SparkChecksums SparkChecksums::read(const std::string& path, const std::string& algorithm,
                                    std::uint32_t partitions) {
  SparkChecksums sums{path, algorithm, algorithm == "CRC32" ? crc32 : crc32c, 0,
                      read_numbers(path)};
  if (algorithm == "ADLER32") {
    sums.add = adler32;
    sums.start = 1;
  }
  if (const std::size_t count = sums.values.size(); count != partitions) {
    fault(place_of(path, std::min<std::size_t>(count, partitions), count * kSparkNumberSize),
          fmt::format("it has {} checksums for {} partitions; it or the index is cut short", count,
                      partitions));
  }
  return sums;
}

}  // namespace faro::detail
