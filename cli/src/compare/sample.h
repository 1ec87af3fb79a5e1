#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "command.h"
#include "faro/base/buffer.h"
#include "faro/shuffle/detail/sidecar.h"

namespace faro::cli::compare {

/// The raw bytes that are taken from one place of a large input.
inline constexpr std::size_t kWindow = 512 * kKiB;

/// Neighbouring blocks, which are timed together.
struct Stretch {
  Buffer raw;
  std::vector<std::size_t> block_sizes;
  bool in_pieces = false;  ///< faro cuts a block into streams of the codec's size. Spark does not.
  double weight = 1;       ///< How many of the input's raw bytes each of these stands for.
};

/// A few blocks of one shuffle, for their records.
struct ShuffleSample {
  struct Block {
    Bytes raw;
    bool whole = true;
  };

  std::string name;
  std::optional<Sidecar> sidecar;  ///< Without its blocks. Only faro writes one.
  std::uint64_t stored_bytes = 0;  ///< Of the whole shuffle.
  std::vector<Block> blocks;
  std::size_t raw_bytes = 0;  ///< Of `blocks`.
};

struct Sample {
  std::uint64_t stored_bytes = 0;  ///< Of the whole input.
  bool whole = true;
  std::vector<Stretch> stretches;

  std::string file_start;  ///< The first bytes of a plain file.

  // A plain file has none of these.
  std::size_t map_outputs = 0;
  std::set<std::string> codecs;         ///< That the blocks were stored with.
  std::vector<double> block_sizes;      ///< Raw, and estimated where only the start was read.
  std::vector<ShuffleSample> shuffles;  ///< The largest first.

  /// Appends to the last stretch, unless that is full or is one of the first `closed`.
  void add_block(ByteView raw, bool in_pieces, std::size_t closed);
  std::uint64_t size() const;
  /// Of the whole input, and an estimate unless the sample is whole.
  double raw_bytes() const;
};

/// Where in `total` bytes the place `index` of `count` lies. Each has its own equal part, and lies
/// in it irregularly, so that data with a period is not always met in the same phase.
std::uint64_t place_in(std::uint64_t total, std::size_t index, std::size_t count);

/// Takes about `budget` raw bytes, the same ones each time, from one plain file or from shuffle
/// files. Any first few stretches are spread over all of the input. Throws if that is empty.
Sample take_sample(const Call& call, const std::vector<std::string>& paths, std::size_t budget);

}  // namespace faro::cli::compare
