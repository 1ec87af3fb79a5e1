#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "faro/serde/detail/jvm/graph.h"

/// A graph keeps a library's object as the stream has it, so that it can be written back. This is
/// what such an object stands for: the elements of a Scala Vector, or the string of a Hadoop Text.
namespace faro::jvm {

/// A longer Range stays an object, since a few bytes could stand for gigabytes.
inline constexpr std::size_t kMaxRange = std::size_t{1} << 20;

/// A node that is no object, and need not be in any graph.
struct Contents {
  Node node;
  std::span<const NodeId> children;
};

/// None for another class, and for an object whose fields do not agree. They point into the graph
/// and the arena.
std::optional<Contents> contents_of(const Graph& graph, const Node& object, CopyBudget& budget,
                                    Arena& arena);
/// Puts an object's contents in its place, if it has any.
void unwrap(Graph& graph, NodeId object, CopyBudget& budget);
/// Whether JSON has the contents in place of an object of this class.
bool prints_contents(const Class& type);
/// The value of a Scala Some, or kNullNode for None.
std::optional<NodeId> option_of(const Graph& graph, const Node& object);

}  // namespace faro::jvm
