#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "faro/base/buffer.h"
#include "faro/serde/detail/jvm/graph.h"

#pragma GCC visibility push(default)

/// Between a graph and the tape of faro/abi/value.h.
namespace faro::jvm {

/// Adds the tape's value to the graph, which borrows its bytes. Throws bad_data if it is no tape.
NodeId read_tape(ByteView tape, Graph& graph);
/// Throws bad_data if it is no tape.
void check_tape(ByteView tape);

/// Keeps its memory from one tape to the next.
class TapeWriter {
 public:
  /// The tape lasts until the next call. Strings that are shared are copied.
  ByteView write(const Graph& graph, NodeId root, CopyBudget& budget);

 private:
  void put(const Graph& graph, NodeId id, CopyBudget& budget);
  void put_head(const Node& node);
  std::size_t define(const Class* type);
  void put_count(std::size_t count);
  void put_text(std::string_view text);

  Buffer tape_;
  std::vector<std::span<const NodeId>> open_;  // The children that each level has left.
  std::vector<NodeId> identities_;             // In the order of their numbers.
  std::vector<std::uint32_t> numbers_;         // By node. True only where `identities_` agrees.
  std::unordered_map<const Class*, std::size_t> classes_;
};

}  // namespace faro::jvm

#pragma GCC visibility pop
