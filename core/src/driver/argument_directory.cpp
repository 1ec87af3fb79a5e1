#include "driver/argument_directory.h"

#include <utility>

namespace faro {
namespace {

// It looks at no more arguments than could fit.
bool take_room(const std::vector<Bytes>& arguments, std::size_t& room) {
  constexpr std::size_t kOverhead = 16;
  std::size_t bytes = 0;
  for (const Bytes& argument : arguments) {
    bytes += kOverhead + argument.size();
    if (bytes > room) return false;
  }
  room -= bytes;
  return true;
}

}  // namespace

void ArgumentDirectory::take_from(StageGraph& graph, std::size_t partitions) {
  std::size_t room = partitions * kKiB;
  for (StageNode& node : graph.nodes) {
    PartitionArguments& arguments = node.compute.partition_arguments;
    if (!arguments || take_room(*arguments, room)) continue;
    node.argument_ticket = ++last_ticket_;
    tickets_.emplace(graph.stage, last_ticket_);
    const std::lock_guard lock(mutex_);
    by_ticket_[last_ticket_] = std::exchange(arguments, nullptr);
  }
}

void ArgumentDirectory::drop(StageId stage) {
  const auto [first, end] = tickets_.equal_range(stage);
  const std::lock_guard lock(mutex_);
  for (auto ticket = first; ticket != end; ++ticket) by_ticket_.erase(ticket->second);
  tickets_.erase(first, end);
}

Bytes ArgumentDirectory::find(const AskArgument& ask) const {
  std::unique_lock lock(mutex_);
  const auto found = by_ticket_.find(ask.ticket);
  if (found == by_ticket_.end()) throw Error(ErrorCode::cancelled, "the task's stage has ended");
  const PartitionArguments arguments = found->second;
  lock.unlock();
  return argument_at(arguments, ask.partition);
}

}  // namespace faro
