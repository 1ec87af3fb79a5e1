#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

#include "protocol/messages.h"

namespace faro {

/// The partitions' arguments that the graphs of the open stages leave out, for tasks to ask for.
/// It runs in the event loop, but for `find`.
class ArgumentDirectory {
 public:
  /// Moves the partitions' arguments out of the graph, and gives their nodes tickets. Arguments
  /// stay if sending them costs less than a call for each of the stage's `partitions`.
  void take_from(StageGraph& graph, std::size_t partitions);
  void drop(StageId stage);
  /// From any thread.
  Bytes find(const AskArgument& ask) const;
  bool empty() const { return tickets_.empty(); }

 private:
  mutable std::mutex mutex_;
  std::map<std::uint64_t, PartitionArguments> by_ticket_;
  std::multimap<StageId, std::uint64_t> tickets_;
  std::uint64_t last_ticket_ = 0;
};

}  // namespace faro
