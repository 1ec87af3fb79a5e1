// The hashCode of what a Value holds.

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "faro/serde/detail/jvm/tape.h"
#include "faro/shuffle/java_hash.h"

namespace faro::detail {
namespace {

std::uint32_t hash_boxed(const jvm::Node& node, bool as_field) {
  const auto of = [&](auto number) { return as_field ? hash_field(number) : hash_number(number); };
  switch (node.kind) {
    case jvm::Kind::boolean: return of(node.bits != 0);
    case jvm::Kind::char16: return of(static_cast<char16_t>(node.bits));
    case jvm::Kind::f32: return of(std::bit_cast<float>(static_cast<std::uint32_t>(node.bits)));
    case jvm::Kind::f64: return of(std::bit_cast<double>(node.bits));
    case jvm::Kind::i64: return of(node.bits);
    default: return of(static_cast<std::int32_t>(integer_of(node)));
  }
}

/// Hashes each node after its children, and so a shared one only once.
class GraphHasher {
 public:
  explicit GraphHasher(const jvm::Graph& graph) : graph_(graph), hashes_(graph.size()) {}

  /// None if it holds a class whose hashCode faro does not know, or holds itself.
  std::optional<std::uint32_t> hash(jvm::NodeId root, bool as_field) {
    std::vector<bool> started(graph_.size());
    std::vector<jvm::NodeId> open{root};
    while (!open.empty()) {
      const jvm::NodeId id = open.back();
      const jvm::Node& node = graph_[id];
      if (has_children(node.kind) && !started[id]) {
        started[id] = true;
        for (const jvm::NodeId child : graph_.children(node)) open.push_back(child);
        continue;
      }
      if (!hashes_[id]) hashes_[id] = hash_node(node);
      if (!hashes_[id]) return std::nullopt;
      open.pop_back();
    }
    return known(root, as_field);
  }

 private:
  std::uint32_t known(jvm::NodeId id, bool as_field) const {
    return as_field && is_number(graph_[id].kind) ? hash_boxed(graph_[id], true) : *hashes_[id];
  }

  std::optional<std::uint32_t> hash_node(const jvm::Node& node) const {
    if (node.kind == jvm::Kind::null) return 0;
    if (is_number(node.kind)) return hash_boxed(node, false);
    if (node.kind == jvm::Kind::string) return hash_text(node.text());
    // A list or a map without a class is an ArrayList or a HashMap.
    if (node.kind < jvm::Kind::tuple || node.type != nullptr) return std::nullopt;
    const auto children = graph_.children(node);
    if (!std::ranges::all_of(children, [&](jvm::NodeId id) { return hashes_[id].has_value(); })) {
      return std::nullopt;
    }
    if (node.kind == jvm::Kind::tuple) {
      ProductHash hash(hash_text("Tuple" + std::to_string(node.size)));
      for (const jvm::NodeId id : children) hash.add(known(id, true));
      return hash.finish(node.size);
    }
    std::uint32_t hash = node.kind == jvm::Kind::list ? 1 : 0;
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (node.kind == jvm::Kind::list) {
        hash = hash * 31 + known(children[i], false);
      } else if (i % 2 == 1) {
        hash += known(children[i - 1], false) ^ known(children[i], false);
      }
    }
    return hash;
  }

  const jvm::Graph& graph_;
  std::vector<std::optional<std::uint32_t>> hashes_;
};

}  // namespace

std::uint32_t hash_tape(ByteView tape, bool as_field) {
  // Most keys are one number or one short string, which need no graph.
  const jvm::Kind kind{tape[0]};
  if (is_number(kind)) {
    return hash_boxed({.kind = kind, .bits = jvm::load_bits(&tape[1], tape.size() - 1)}, as_field);
  }
  if (kind == jvm::Kind::string && tape[1] < 0x80) return hash_text(as_text(tape.subspan(2)));

  jvm::Graph graph;
  const jvm::NodeId root = jvm::read_tape(tape, graph);
  const std::optional<std::uint32_t> hash = GraphHasher(graph).hash(root, as_field);
  return hash ? *hash : hash_text(as_text(tape));
}

}  // namespace faro::detail
