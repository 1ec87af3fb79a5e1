#include "faro/serde/detail/jvm/flat.h"

namespace faro::jvm {
namespace {

/// A record of zeros and empty strings, with the place that each leaf has in the C++ type.
class Sample {
 public:
  explicit Sample(Flat& flat) : flat_(flat) {}

  /// It recurses over the type, and stops before any sequence.
  std::optional<NodeId> add(const Member& member) {
    const Shape& shape = *member.shape;
    const std::int32_t kind = shape.type->kind;
    if (kind == FARO_KIND_NULL) return kNullNode;
    if (is_number(shape.kind)) return leaf(graph_.add_number(shape.kind, 0), kind, member.offset);
    if (kind == FARO_KIND_STRING || kind == FARO_KIND_BYTES) {
      flat_.columns.push_back(member);
      return leaf(
          kind == FARO_KIND_STRING ? graph_.add_string("") : graph_.add_numbers(Kind::i8, "", 0),
          kind, (flat_.columns.size() - 1) * Flat::kRows);
    }
    if (shape.kind != Kind::tuple && shape.kind != Kind::object) return std::nullopt;
    const NodeId id = graph_.add_parent(shape.kind, shape.jvm_class);
    graph_.make_room(id, shape.members.size());
    for (std::size_t i = 0; i < shape.members.size(); ++i) {
      const auto child = add({shape.members[i].shape, member.offset + shape.members[i].offset});
      if (!child) return std::nullopt;
      graph_.set_child(id, i, *child);
    }
    return id;
  }

  Flat::Program watch(const std::vector<NodeId>& roots, const Flat::Write& write) const {
    OwnOutput output;
    std::vector<Leaf> leaves;
    Sink sink(output.start(), &leaves);
    for (const NodeId root : roots) write(graph_, root, sink);
    const ByteView bytes = output.bytes();
    if (leaves.size() != leaf_count_) refuse("a leaf is written in a way of its own");
    if (leaves.empty() || leaves.back().end < bytes.size()) {
      leaves.push_back({kNullNode, bytes.size(), bytes.size()});
    }

    Flat::Program program{.room = bytes.size() + Sink::kSlack};
    std::size_t from = 0;
    for (const Leaf& leaf : leaves) {
      Flat::Step& step = program.steps.emplace_back(steps_[leaf.node]);
      step.fixed.assign(bytes.data() + from, bytes.data() + leaf.start);
      step.fixed_size = step.fixed.size();
      for (std::size_t i = 0; i < step.fixed_size && i < 8; ++i) step.head.add(step.fixed[i]);
      program.room += Sink::kSlack + 2 * Flat::kShort;
      from = leaf.end;
    }
    return program;
  }

 private:
  NodeId leaf(NodeId id, std::int32_t kind, std::size_t place) {
    ++leaf_count_;
    steps_.resize(id + 1);
    steps_[id] = {.kind = kind, .place = place};
    return id;
  }

  Flat& flat_;
  Graph graph_;
  std::vector<Flat::Step> steps_{1};  // By node.
  std::size_t leaf_count_ = 0;
};

}  // namespace

std::optional<Flat> Flat::trace(const std::vector<Member>& parts, std::size_t stride,
                                std::size_t records, const Write& write) {
  Flat flat{.stride = stride};
  Sample sample(flat);
  std::vector<NodeId> roots;
  for (const Member& part : parts) {
    const std::optional<NodeId> root = sample.add(part);
    if (!root) return std::nullopt;
    roots.push_back(*root);
  }
  try {
    while (flat.programs.size() < records) flat.programs.push_back(sample.watch(roots, write));
  } catch (const Error&) {
    return std::nullopt;  // The general path says why, if such a record is ever written.
  }
  return flat;
}

}  // namespace faro::jvm
