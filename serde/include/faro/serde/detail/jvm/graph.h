#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/base/detail/arena.h"
#include "faro/serde/detail/jvm/classes.h"

#pragma GCC visibility push(default)

namespace faro::jvm {

/// The place of a node in its graph.
using NodeId = std::uint32_t;
inline constexpr NodeId kNullNode = 0;

/// A number of 1, 2, 4 or 8 bytes, with zeros above it.
inline std::uint64_t load_bits(const void* number, std::size_t width) {
  if (width == 8) return load_le<std::uint64_t>(number);
  if (width == 4) return load_le<std::uint32_t>(number);
  return width == 2 ? load_le<std::uint16_t>(number) : load_le<std::uint8_t>(number);
}

struct Node {
  Kind kind = Kind::null;
  Kind element = Kind::null;    ///< Of Kind::numbers.
  bool lone_surrogate = false;  ///< A string that is not quite UTF-8.
  std::uint32_t size = 0;       ///< Children, numbers or bytes.
  union {
    std::uint64_t bits = 0;  ///< Of a number, with zeros above its width.
    const std::uint8_t*
        data;                ///< Of a string, a constant's name, a block or little-endian numbers.
    std::size_t first_link;  ///< Of what has children.
  };
  const Class* type = nullptr;

  std::size_t byte_count() const {
    return kind == Kind::numbers ? size * std::size_t{primitive(element).width} : size;
  }
  ByteView bytes() const { return {data, byte_count()}; }
  std::string_view text() const { return as_text(bytes()); }
  /// One of Kind::numbers, as a node of its own.
  Node number_at(std::size_t index) const {
    const std::size_t width = primitive(element).width;
    return {.kind = element, .bits = load_bits(data + index * width, width)};
  }
};

/// The value of a Byte, Short, Integer or Long.
inline std::int64_t integer_of(const Node& node) {
  const int spare = 64 - 8 * primitive(node.kind).width;
  return static_cast<std::int64_t>(node.bits << spare) >> spare;
}
/// Such as "a java.lang.Long" or "null", for a message.
std::string describe(const Node& node);
/// The name of its JVM class, as Class.getName gives it.
std::string class_name(const Node& node);

/// Values that may share each other and form cycles. Every reader fills one, and every writer walks
/// one. Bytes that nodes point to are borrowed, or lie in `arena()`.
class Graph {
 public:
  Graph() : nodes_(1) {}

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }
  std::span<const NodeId> children(const Node& node) const {
    return {links_.data() + node.first_link, node.size};
  }
  /// About the memory that it stands for, with what is shared counted once.
  std::size_t weight() const { return kNodeWeight * (nodes_.size() + links_.size()) + bytes_; }
  static constexpr std::size_t kNodeWeight = 16;

  Arena& arena() { return arena_; }
  ClassPool& classes() { return classes_; }

  NodeId add_number(Kind kind, std::uint64_t bits) {
    add(kind).bits = bits;
    return last();
  }
  /// A string, a constant or a block.
  NodeId add_bytes(Kind kind, ByteView bytes, const Class* type = nullptr);
  NodeId add_string(std::string_view text, bool lone_surrogate = false);
  NodeId add_numbers(Kind element, const void* data, std::size_t count);
  /// It has no children yet.
  NodeId add_parent(Kind kind, const Class* type) {
    add(kind).type = type;
    return last();
  }

  /// Gives a parent its children, which may not lie in this graph's own lists.
  void adopt(NodeId parent, std::span<const NodeId> children);
  /// Gives a parent `count` children that are null until `set_child`.
  void make_room(NodeId parent, std::size_t count);
  void set_child(NodeId parent, std::size_t index, NodeId child) {
    links_[nodes_[parent].first_link + index] = child;
  }
  /// Makes an object a tuple, a list or a map of its usual class, before it adopts any children.
  void recast(NodeId parent, Kind kind) { nodes_[parent] = {.kind = kind, .bits = 0}; }
  /// If the node has children, it has to adopt them next.
  void replace(NodeId id, const Node& node) { nodes_[id] = node; }
  /// Like `adopt` for an object, but one of a Scala tuple's class becomes a tuple.
  void adopt_slots(NodeId object, std::span<const NodeId> slots);

  /// Removes the nodes, and keeps the classes and the memory.
  void clear();

 private:
  static constexpr std::size_t kMaxNodes = std::size_t{1} << 28;

  Node& add(Kind kind) {
    if (nodes_.size() == kMaxNodes) refuse_size();
    Node& node = nodes_.emplace_back();
    node.kind = kind;
    return node;
  }
  NodeId last() const { return static_cast<NodeId>(nodes_.size() - 1); }
  [[noreturn]] static void refuse_size();

  std::vector<Node> nodes_;
  std::vector<NodeId> links_;
  std::size_t bytes_ = 0;
  Arena arena_;
  ClassPool classes_;
};

/// Bounds a walk that copies what is shared, which could otherwise take exponential time.
class CopyBudget {
 public:
  static constexpr std::size_t kFree = 64 * kMiB;

  CopyBudget() = default;
  /// Past the caller's own limit, `most`, the data is unsupported and not bad.
  explicit CopyBudget(const Graph& graph, std::size_t most = SIZE_MAX)
      : limit_(std::min(kFree + 16 * graph.weight(), most)), is_callers_(limit_ == most) {}

  /// Counts a copy of the node, with a place for each child.
  void spend(const Node& node) {
    if (node.size == 0) return;
    spent_ += cost(node);
    if (spent_ > limit_) refuse();
  }
  bool covers(const Node& node) const { return spent_ + cost(node) <= limit_; }
  std::size_t spent() const { return spent_; }

 private:
  static std::size_t cost(const Node& node) {
    return has_children(node.kind) ? node.size * Graph::kNodeWeight : node.byte_count();
  }
  [[noreturn]] void refuse() const;

  std::size_t limit_ = 0;
  bool is_callers_ = false;
  std::size_t spent_ = 0;
};

/// Throws bad_data.
[[noreturn]] void refuse(std::string_view message);
/// Throws `unsupported`, for data that may well be sound.
[[noreturn]] void refuse_unsupported(std::string_view message);
[[noreturn]] void refuse_depth(std::size_t limit);
/// Throws if that is more than kMaxLength.
std::uint32_t checked_length(std::uint64_t length);
/// Throws if one is neither 0 nor 1.
void check_booleans(ByteView booleans);

}  // namespace faro::jvm

#pragma GCC visibility pop
