#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "command.h"
#include "inspect/format.h"
#include "inspect/map_output.h"
#include "inspect/report.h"

namespace faro::cli {

/// Verifies and decodes all of one map output, and notes its faults. Its arguments outlive it.
class Examination {
 public:
  Examination(const Call& call, const MapOutput& output);

  const std::vector<std::string>& faults() const { return faults_; }
  /// Empty if there is no intact block to tell it, or after a fault in finding it.
  const std::optional<Format>& format() const { return format_; }
  void add_to(ShuffleReport& report) const;
  /// Prints those of the blocks before the first damaged one. If any other block does not decode,
  /// the format is in doubt for all of them, and it prints none.
  void print_records() const;

 private:
  struct Finding {
    bool intact = true;
    std::optional<Counts> counts;
  };

  void find_format();
  Counts decode(const Block& block) const;

  const Call& call_;
  const MapOutput& output_;
  std::vector<Finding> findings_;  // One for each block.
  std::optional<Format> format_;
  bool all_decode_ = true;
  std::vector<std::string> faults_;
};

}  // namespace faro::cli
