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
  /// Why the records are not known although nothing is damaged, such as a class that faro lacks.
  const std::string& obstacle() const { return obstacle_; }
  /// Whether the records are right only if the writer had the defaults for unsaid Kryo settings.
  bool assumes_defaults() const { return assumes_defaults_; }
  void add_to(ShuffleReport& report) const;
  /// Prints those of the blocks before the first damaged one. If any other block does not decode,
  /// or after an obstacle, the format is in doubt for all of them, and it prints none.
  void print_records() const;

 private:
  struct Finding {
    bool intact = true;
    std::optional<Counts> counts;
  };

  void find_format();
  void examine(std::size_t index);
  Counts decode(const Block& block);
  bool is_obstacle(const Error& error, const Block& block) const;
  std::string describe(const Error& error, const Block& block) const;
  void confirm_records();

  const Call& call_;
  const MapOutput& output_;
  std::vector<Finding> findings_;  // One for each block.
  std::optional<Format> format_;
  bool all_decode_ = true;
  std::vector<std::string> faults_;
  std::string obstacle_;
  bool assumes_defaults_ = false;
};

}  // namespace faro::cli
