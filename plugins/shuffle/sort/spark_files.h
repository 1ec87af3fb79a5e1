#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "faro/kit/shuffle.h"

namespace faro {

inline constexpr Setting kChecksumEnabled{
    .key = "spark.shuffle.checksum.enabled",
    .kind = SettingKind::flag,
    .fallback = "true",
    .doc = "Whether to write Spark's checksum file. faro verifies its own checksums regardless."};
inline constexpr Setting kChecksumAlgorithm{.key = "spark.shuffle.checksum.algorithm",
                                            .kind = SettingKind::choice,
                                            .fallback = "ADLER32",
                                            .doc = "The algorithm of Spark's checksum file.",
                                            .choices = "ADLER32,CRC32,CRC32C"};

/// Writes a map task's `.data`, `.index` and `.checksum` files as Spark does.
class SparkFiles {
 public:
  static constexpr std::size_t kBytesPerPartition = 24;

  explicit SparkFiles(kit::MapTask task);

  /// Partitions come in order.
  void append(std::uint32_t partition, ByteView bytes);
  void finish();

 private:
  void write_numbers(const std::string& suffix, std::vector<std::uint64_t>& numbers) const;

  kit::MapTask task_;
  std::string algorithm_;
  std::uint32_t (*checksum_)(ByteView, std::uint32_t) = nullptr;
  std::vector<std::uint64_t> sizes_;
  std::vector<std::uint64_t> checksums_;
};

}  // namespace faro
