#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "inspect/format.h"
#include "inspect/map_output.h"

namespace faro::cli {

/// What the map outputs of one shuffle add up to.
class ShuffleReport {
 public:
  void add_output(const MapOutput& output);
  void add_format(const Format& format);
  /// `counts` is empty for a block that could not be decoded.
  void add_block(const Block& block, bool intact, std::optional<Counts> counts);

  /// Lists all partitions that are not empty if `verbose` or if they are few, or else the largest.
  void print(bool verbose) const;

 private:
  struct Sum {
    std::uint64_t stored_bytes = 0;
    Counts counts;
    bool complete = true;

    void add(std::uint64_t stored, std::optional<Counts> more);
  };

  std::string skew() const;
  std::string checksums() const;
  void print_partitions(bool verbose) const;

  std::uint32_t partitions_ = 0;
  std::uint64_t outputs_ = 0;
  std::uint64_t unchecked_outputs_ = 0;
  std::uint64_t damaged_blocks_ = 0;
  std::map<std::string, std::set<std::string>> facts_;  // Outputs may differ, as in their codec.
  Sum total_;
  std::map<std::uint32_t, Sum> sums_;
};

}  // namespace faro::cli
