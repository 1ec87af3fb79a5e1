#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "faro/base/bytes.h"

#pragma GCC visibility push(default)

/// Reads Spark's `.index` and `.checksum` files. Damage gives a bad_data error with its place.
namespace faro::detail {

/// Both files are big-endian numbers of this many bytes.
inline constexpr std::uint64_t kSparkNumberSize = 8;

/// Where each partition starts in the `.data` file, and then where the last one ends.
std::vector<std::uint64_t> read_spark_index(const std::string& path);

/// One checksum for each partition.
struct SparkChecksums {
  /// `algorithm` is the file's suffix: ADLER32, CRC32 or CRC32C.
  static SparkChecksums read(const std::string& path, const std::string& algorithm,
                             std::uint32_t partitions);

  std::string path;
  std::string algorithm;
  std::uint32_t (*add)(ByteView, std::uint32_t);
  std::uint32_t start;  ///< The checksum of no bytes.
  std::vector<std::uint64_t> values;
};

/// A place in one of a map output's files, for a message.
std::string place_of(const std::string& path, std::uint64_t partition, std::uint64_t offset);

}  // namespace faro::detail

#pragma GCC visibility pop
