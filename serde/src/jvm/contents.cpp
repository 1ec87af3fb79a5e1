#include "faro/serde/detail/jvm/contents.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <vector>

#include "faro/base/text.h"
#include "holders.h"

namespace faro::jvm {
namespace {

using Found = std::optional<Contents>;

/// Wrappers may hold each other, and in a damaged stream themselves.
constexpr int kMaxWrappers = 16;

/// Scala puts its class's name before that of a private field which another class uses.
std::optional<NodeId> find_field(const Graph& graph, const Node& object, std::string_view name) {
  for (const std::uint32_t slot : object.type->by_name) {
    const std::string_view full = object.type->slots[slot].field->name;
    if (full.ends_with(name) &&
        (full.size() == name.size() || full.substr(0, full.size() - name.size()).ends_with("$$"))) {
      return graph.children(object)[slot];
    }
  }
  return std::nullopt;
}

/// The name of the Scala object that this is, or that it stands in for.
std::string_view scala_object_name(const Graph& graph, const Node& node) {
  if (node.kind != Kind::object) return {};
  if (node.type->name != "scala.runtime.ModuleSerializationProxy") return node.type->name;
  const Node& named = graph[find_field(graph, node, "moduleClass").value_or(kNullNode)];
  return named.kind == Kind::class_object ? named.type->name : std::string_view();
}

/// Takes one object apart. It trusts none of the fields.
class Opener {
 public:
  Opener(const Graph& graph, const Node& object, CopyBudget& budget, Arena& arena)
      : graph_(graph), object_(object), budget_(budget), arena_(arena) {}

  /// The result may be another object.
  Found open(const Holder& holder) {
    switch (holder.holding) {
      case Holding::field: return same_as(find_field(graph_, object_, holder.field));
      case Holding::nothing: return Contents{};
      case Holding::text: return start_of_bytes("length", true);
      case Holding::bytes: return start_of_bytes("size", false);
      case Holding::list_fields: return from_fields(Kind::list);
      case Holding::map_fields: return from_fields(Kind::map);
      case Holding::keys: return from_keys();
      case Holding::list_data: return from_data(Kind::list);
      case Holding::map_data: return from_data(Kind::map);
      case Holding::scala_proxy: return from_scala_proxy();
      case Holding::java_proxy:
        return from_data((field("tag").bits & 0xff) == kMapTag ? Kind::map : Kind::list);
      case Holding::scala_object: return from_scala_object();
      case Holding::range: return from_range();
      case Holding::vector: return from_vector();
      case Holding::compact_buffer: return from_compact_buffer();
      case Holding::bit_gaps: return from_bit_gaps();
      case Holding::bit_words: return from_bit_words();
    }
    return std::nullopt;
  }

 private:
  /// That of Map.of, in java.util.CollSer.
  static constexpr std::uint64_t kMapTag = 3;

  NodeId field_id(std::string_view name) const {
    return find_field(graph_, object_, name).value_or(kNullNode);
  }
  const Node& field(std::string_view name) const { return graph_[field_id(name)]; }

  Found same_as(std::optional<NodeId> id) const {
    if (!id || *id == kNullNode) return std::nullopt;
    const Node& node = graph_[*id];
    return Contents{node,
                    has_children(node.kind) ? graph_.children(node) : std::span<const NodeId>()};
  }

  Found collection(Kind kind, std::span<const NodeId> children) {
    if (kind == Kind::map && children.size() % 2 != 0) return std::nullopt;
    const Node node{.kind = kind, .size = checked_length(children.size())};
    budget_.spend(node);
    auto* copy = reinterpret_cast<NodeId*>(arena_.allocate(children.size_bytes(), alignof(NodeId)));
    std::ranges::copy(children, copy);
    return Contents{node, {copy, children.size()}};
  }

  /// Calls `next` for the bits of each in turn.
  template <class Next>
  Found numbers(Kind element, std::size_t count, Next next) {
    Node node{.kind = Kind::numbers, .element = element, .size = checked_length(count)};
    if (!budget_.covers(node)) return std::nullopt;
    budget_.spend(node);
    std::uint8_t* const data = arena_.allocate(node.byte_count() + sizeof(std::uint64_t));
    for (std::size_t i = 0; i < count; ++i) {
      store_le<std::uint64_t>(data + i * primitive(element).width, next(i));
    }
    node.data = data;
    return Contents{node};
  }

  Found start_of_bytes(std::string_view length_field, bool text) {
    Node node = field("bytes");
    const Node& length = field(length_field);
    if (node.kind != Kind::numbers || node.element != Kind::i8) return std::nullopt;
    if (length.kind == Kind::i32) {
      if (length.bits > node.size) return std::nullopt;
      node.size = static_cast<std::uint32_t>(length.bits);
    }
    budget_.spend(node);
    if (text && is_utf8(node.text()))
      node = {.kind = Kind::string, .size = node.size, .data = node.data};
    return Contents{node};
  }

  Found from_fields(Kind kind) {
    const std::vector<std::uint32_t>& slots = object_.type->by_name;
    std::vector<NodeId> children;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const std::size_t rank = kind == Kind::map ? i / 2 + i % 2 * (slots.size() / 2) : i;
      children.push_back(graph_.children(object_)[slots[rank]]);
    }
    return collection(kind, children);
  }

  Found from_keys() {
    const Node& map = field("$outer");
    if (map.kind != Kind::map) return std::nullopt;
    std::vector<NodeId> keys;
    for (std::size_t i = 0; i < map.size; i += 2) keys.push_back(graph_.children(map)[i]);
    return collection(Kind::list, keys);
  }

  /// What the first class with a writeObject wrote.
  std::optional<std::span<const NodeId>> data() {
    for (const NodeId child : graph_.children(object_)) {
      if (graph_[child].kind != Kind::data) continue;
      budget_.spend(graph_[child]);
      return graph_.children(graph_[child]);
    }
    return std::nullopt;
  }

  std::optional<std::span<const NodeId>> after_blocks() {
    const auto all = data();
    if (!all) return std::nullopt;
    const auto block = std::find_if(all->rbegin(), all->rend(),
                                    [&](NodeId id) { return graph_[id].kind == Kind::block; });
    return all->last(static_cast<std::size_t>(block - all->rbegin()));
  }

  Found from_data(Kind kind) {
    auto children = after_blocks();
    if (!children) return std::nullopt;
    if (object_.type->name.ends_with(".ConcurrentHashMap")) {
      // It states no size, and ends with a null key and a null value.
      if (children->size() < 2) return std::nullopt;
      children = children->first(children->size() - 2);
    }
    return collection(kind, *children);
  }

  Found from_scala_proxy() {
    auto elements = after_blocks();
    const Node& factory = field("factory");
    if (!elements || factory.kind != Kind::object) return std::nullopt;
    // A collection that does not know its size marks its end.
    if (!elements->empty() && scala_object_name(graph_, graph_[elements->back()]) ==
                                  "scala.collection.generic.SerializeEnd$") {
      elements = elements->first(elements->size() - 1);
    }
    if (factory.type->name.find("Map") == std::string::npos)
      return collection(Kind::list, *elements);
    std::vector<NodeId> halves;
    for (const NodeId id : *elements) {
      const Node& entry = graph_[id];
      if (entry.kind != Kind::tuple || entry.size != 2) return std::nullopt;
      for (const NodeId half : graph_.children(entry)) halves.push_back(half);
    }
    return collection(Kind::map, halves);
  }

  Found from_scala_object() {
    const std::string_view name = scala_object_name(graph_, object_);
    if (name == "scala.collection.immutable.Set$EmptySet$") return collection(Kind::list, {});
    if (name == "scala.collection.immutable.Map$EmptyMap$") return collection(Kind::map, {});
    return std::nullopt;
  }

  Found from_range() {
    const Kind kind = field("start").kind;
    if ((kind < Kind::i8 || kind > Kind::i64) && kind != Kind::char16) return std::nullopt;
    if (field("end").kind != kind || field("step").kind != kind) return std::nullopt;
    __extension__ using Wide = __int128;
    const auto number = [&](std::string_view name) {
      return kind == Kind::char16 ? Wide{field(name).bits} : Wide{integer_of(field(name))};
    };
    const Wide start = number("start");
    const Wide step = number("step");
    if (step == 0) return std::nullopt;
    const Wide sign = step > 0 ? 1 : -1;
    const Wide reach =
        (number("end") - start) * sign - (object_.type->name.ends_with("$Inclusive") ? 0 : 1);
    const Wide count = reach < 0 ? 0 : reach / (step * sign) + 1;
    if (count > Wide{kMaxRange}) return std::nullopt;
    return numbers(kind, static_cast<std::size_t>(count), [&](std::size_t i) {
      return static_cast<std::uint64_t>(start + step * Wide{i});
    });
  }

  // A VectorN has prefix1 to prefix(N-1), dataN, and the suffixes down to suffix1. The digit is the
  // number of dimensions.
  Found from_vector() {
    const int levels = object_.type->name.back() - '0';
    if (levels < 2 || levels > 6) return std::nullopt;
    std::vector<NodeId> elements;
    for (int place = 1; place < 2 * levels; ++place) {
      const int depth = std::min(place, 2 * levels - place);
      const char* part = place < levels ? "prefix" : place == levels ? "data" : "suffix";
      if (!add_leaves(field(part + std::to_string(depth)), depth, elements)) return std::nullopt;
    }
    return collection(Kind::list, elements);
  }

  bool add_leaves(const Node& array, int depth, std::vector<NodeId>& leaves) {
    if (array.kind != Kind::array) return false;
    budget_.spend(array);
    for (const NodeId child : graph_.children(array)) {
      if (depth == 1) {
        leaves.push_back(child);
      } else if (!add_leaves(graph_[child], depth - 1, leaves)) {
        return false;
      }
    }
    return true;
  }

  Found from_compact_buffer() {
    const std::array first{field_id("element0"), field_id("element1")};
    const Node& others = field("otherElements");
    if (field("curSize").kind != Kind::i32) return std::nullopt;
    const std::size_t size = field("curSize").bits;
    if (size <= 2) return collection(Kind::list, std::span(first).first(size));
    if (size - 2 > others.size) return std::nullopt;
    if (others.kind == Kind::array) {
      std::vector<NodeId> elements(first.begin(), first.end());
      for (const NodeId id : graph_.children(others).first(size - 2)) elements.push_back(id);
      return collection(Kind::list, elements);
    }
    const auto is_element = [&](NodeId id) { return graph_[id].kind == others.element; };
    if (others.kind != Kind::numbers || !std::ranges::all_of(first, is_element))
      return std::nullopt;
    return numbers(others.element, size, [&](std::size_t i) {
      return i < 2 ? graph_[first[i]].bits : others.number_at(i - 2).bits;
    });
  }

  Found from_bit_gaps() {
    const Node& gaps = field("gaps");
    if (gaps.kind != Kind::numbers) return std::nullopt;
    std::uint64_t member = 0;
    return numbers(Kind::i32, std::max(gaps.size, 1U) - 1,
                   [&](std::size_t i) { return member += gaps.number_at(i + 1).bits; });
  }

  Found from_bit_words() {
    Bytes words;
    for (const NodeId id : data().value_or(std::span<const NodeId>())) {
      if (graph_[id].kind != Kind::block) return std::nullopt;
      budget_.spend(graph_[id]);
      for (const std::uint8_t byte : graph_[id].bytes()) words.push_back(byte);
    }
    if (words.size() % 8 != 4) return std::nullopt;
    std::size_t count = 0;
    for (const std::uint8_t byte : std::span(words).subspan(4)) count += std::popcount(byte);
    std::size_t bit = 0;
    return numbers(Kind::i32, count, [&](std::size_t) {
      while ((load_be<std::uint64_t>(&words[4 + bit / 64 * 8]) >> bit % 64 & 1) == 0) ++bit;
      return bit++;
    });
  }

  const Graph& graph_;
  const Node& object_;
  CopyBudget& budget_;
  Arena& arena_;
};

Found open_once(const Graph& graph, const Node& object, CopyBudget& budget, Arena& arena) {
  Opener opener(graph, object, budget, arena);
  for (const Holder* row = nullptr; (row = find_holder(object.type->name, row)) != nullptr;) {
    if (Found found = opener.open(*row)) return found;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Contents> contents_of(const Graph& graph, const Node& object, CopyBudget& budget,
                                    Arena& arena) {
  Node next = object;
  for (int i = 0; i < kMaxWrappers; ++i) {
    const Found found = open_once(graph, next, budget, arena);
    if (!found || found->node.kind != Kind::object) return found;
    next = found->node;
  }
  return std::nullopt;
}

void unwrap(Graph& graph, NodeId object, CopyBudget& budget) {
  const Found found = contents_of(graph, graph[object], budget, graph.arena());
  if (!found) return;
  budget.spend(found->node);
  const std::vector<NodeId> children(found->children.begin(), found->children.end());
  graph.replace(object, found->node);
  if (has_children(found->node.kind)) graph.adopt(object, children);
}

bool prints_contents(const Class& type) {
  // A java stream describes its classes, and is printed as it is. Kryo's have no serialVersionUID.
  if ((type.flags & FARO_CLASS_NO_UID) == 0) return false;
  const Holder* holder = find_holder(type.name);
  return holder != nullptr && holder->printed;
}

std::optional<NodeId> option_of(const Graph& graph, const Node& object) {
  if (object.type->name == "scala.Some") return find_field(graph, object, "value");
  if (scala_object_name(graph, object) == "scala.None$") return kNullNode;
  return std::nullopt;
}

}  // namespace faro::jvm
