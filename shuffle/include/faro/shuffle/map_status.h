#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "faro/base/error.h"
#include "faro/net/transport.h"
#include "faro/shuffle/ids.h"

#pragma GCC visibility push(default)

namespace faro {

/// A size in one byte, within a tenth up to 35 GB. Only 0 becomes 0.
std::uint8_t pack_size(std::uint64_t size);
std::uint64_t unpack_size(std::uint8_t packed);

/// What readers need to know of a committed output.
struct MapStatus {
  AttemptId attempt;
  Address address;  ///< Who serves it.
  Bytes sizes;      ///< For each partition, `pack_size` of its stored bytes.
  std::uint64_t raw_bytes = 0;
  /// Of the rows and their partitions before any combining, and blind to their order.
  std::uint64_t row_checksum = 0;
};

/// The blocks of one partition that are not empty, in the order of their maps.
struct BlockList {
  struct Block {
    AttemptId attempt;
    std::uint32_t map = 0;
    std::uint32_t peer = 0;  ///< An index into `peers`.
    std::uint8_t size = 0;   ///< Packed.
  };
  ShuffleId shuffle;
  std::uint32_t partition = 0;
  std::vector<Address> peers;
  std::vector<Block> blocks;
};

/// A fetch failure: an output is missing, out of reach or damaged, and its map must run again.
class LostMapOutput : public Error {
 public:
  LostMapOutput(OutputId output, std::uint32_t map, const std::string& cause);

  OutputId output() const noexcept { return output_; }
  std::uint32_t map() const noexcept { return map_; }

 private:
  OutputId output_;
  std::uint32_t map_;
};

}  // namespace faro

#pragma GCC visibility pop
