#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faro/shuffle/detail/sidecar.h"
#include "faro/shuffle/detail/spark_index.h"
#include "inspect/extent.h"
#include "inspect/locate.h"

namespace faro::cli {

/// A partition of a map output that is not empty.
struct Block {
  std::uint32_t partition = 0;
  std::string path;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  Extent open() const;
  /// The file, partition and offset, for a message about the byte at `into` of the block.
  std::string place(std::uint64_t into = 0) const;
};

/// Where the blocks of one map task lie, and what proves them whole.
class MapOutput {
 public:
  /// Throws if a file is missing, if a table is damaged, or if the files contradict each other.
  explicit MapOutput(const MapFiles& files);

  std::uint32_t partitions() const { return partitions_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  /// Only faro writes one.
  const std::optional<Sidecar>& sidecar() const { return sidecar_; }
  /// Such as "ADLER32" and "the sidecar's CRC32C".
  std::vector<std::string> checksum_names() const;

  /// Throws unless the block matches every checksum that there is. It reads about `limit` bytes at
  /// most, and passes over the checksums that need more.
  void verify(const Block& block, std::uint64_t limit = UINT64_MAX) const;

 private:
  void read_sidecar(const MapFiles& files);
  void read_index(const MapFiles& files);
  void compare_index(const std::string& path, const std::vector<std::uint64_t>& offsets) const;
  void read_checksums(const std::string& path, const std::string& algorithm);

  std::uint32_t partitions_ = 0;
  std::vector<Block> blocks_;
  std::optional<Sidecar> sidecar_;
  std::vector<detail::SparkChecksums> checksums_;
};

}  // namespace faro::cli
