#include "faro/serde/detail/jvm/tape.h"

#include <string>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/detail/varint.h"
#include "faro/base/error.h"
#include "faro/serde/detail/jvm/text.h"

namespace faro::jvm {
namespace {

bool has_class(Kind kind) {
  return kind == Kind::constant || kind == Kind::class_object ||
         (has_children(kind) && kind != Kind::tuple && kind != Kind::data);
}

// Whether a value of this kind can have this class, or none.
bool fits(Kind kind, const Class* type) {
  if (type == nullptr) return kind == Kind::list || kind == Kind::map;
  if (kind == Kind::class_object) return true;
  if (kind == Kind::array) return type->name[0] == '[' && type->name.size() > 2;
  return kind == Kind::constant ? (type->flags & FARO_CLASS_ENUM) != 0 : has_objects(*type);
}

class TapeReader {
 public:
  TapeReader(ByteView tape, Graph& graph) : in_(tape, "it is cut short"), graph_(graph) {}

  NodeId read() {
    const NodeId root = value(Kind::null, false);
    while (!open_.empty()) {
      const auto [parent, index] = open_.back();
      const Node& node = graph_[parent];
      if (index == node.size) {
        open_.pop_back();
        continue;
      }
      ++open_.back().next;
      --owed_;
      const Kind wanted = node.kind == Kind::object ? node.type->slots[index].kind : Kind::null;
      graph_.set_child(parent, index, value(wanted, node.kind == Kind::data));
    }
    if (!in_.empty()) refuse("bytes follow its value");
    return root;
  }

  std::size_t left() const { return in_.rest().size(); }

 private:
  struct Frame {
    NodeId parent;
    std::uint32_t next;
  };

  // A count has at most 5 bytes, and no needless last one.
  std::size_t count() {
    return checked_length(read_varint([this, size = 0]() mutable {
      const auto byte = in_.le<std::uint8_t>();
      ++size;
      if ((size > 1 && byte == 0) || (size == 5 && byte >= 0x80)) refuse("a count is malformed");
      return byte;
    }));
  }

  Text text() { return check_text(as_text(in_.take(count()))); }

  const Class* defined_class() {
    const std::size_t number = count();
    if (number > classes_.size()) refuse("a class is not defined");
    return number == 0 ? nullptr : classes_[number - 1];
  }

  void define() {
    Definition definition{std::string(text().text), in_.le<std::uint8_t>(), in_.le<std::int64_t>(),
                          defined_class()};
    for (std::size_t left = count(); left > 0; --left) {
      definition.fields.push_back({std::string(text().text), std::string(text().text)});
    }
    classes_.push_back(&graph_.classes().intern(std::move(definition)));
  }

  NodeId value(Kind wanted, bool in_data) {
    std::uint8_t tag = in_.le<std::uint8_t>();
    for (; tag == FARO_VALUE_DEFINITION; tag = in_.le<std::uint8_t>()) define();
    const Kind kind{tag};
    const bool in_place = wanted != Kind::null
                              ? kind == wanted
                              : kind != Kind::data && (kind != Kind::block || in_data);
    if (tag > FARO_VALUE_REFERENCE || !in_place) {
      refuse("the tag " + std::to_string(tag) + " cannot stand here");
    }
    if (tag == FARO_VALUE_REFERENCE) {
      const std::size_t number = count();
      if (number >= identities_.size()) refuse("a reference leads nowhere");
      return identities_[number];
    }
    const NodeId id = content(kind);
    if (has_identity(kind)) identities_.push_back(id);
    return id;
  }

  NodeId content(Kind kind) {
    const Class* type = has_class(kind) ? defined_class() : nullptr;
    if (has_class(kind) && !fits(kind, type)) refuse("a value does not fit its class");
    if (has_children(kind)) return open(kind, type);
    switch (kind) {
      case Kind::null: return kNullNode;
      case Kind::string: {
        const Text string = text();
        return graph_.add_string(string.text, string.lone_surrogate);
      }
      case Kind::constant: return graph_.add_bytes(kind, as_bytes(text().text), type);
      case Kind::class_object: return graph_.add_parent(kind, type);
      case Kind::block: return graph_.add_bytes(kind, in_.take(count()));
      case Kind::numbers: {
        const Kind element{in_.le<std::uint8_t>()};
        if (!is_number(element)) refuse("an array of numbers has another type");
        const std::size_t size = count();
        return graph_.add_numbers(element, numbers(element, size).data(), size);
      }
      default:
        return graph_.add_number(kind, load_bits(numbers(kind, 1).data(), primitive(kind).width));
    }
  }

  ByteView numbers(Kind kind, std::size_t size) {
    const ByteView bytes = in_.take(size * primitive(kind).width);
    if (kind == Kind::boolean) check_booleans(bytes);
    return bytes;
  }

  NodeId open(Kind kind, const Class* type) {
    const std::size_t size = kind == Kind::object ? type->slots.size() : count();
    if (kind == Kind::map && size % 2 != 0) refuse("a map has a key without a value");
    // Each child takes at least one byte, so the tape's size bounds the memory for the children.
    owed_ += size;
    if (owed_ > left()) refuse("it is cut short");
    if (open_.size() == kMaxDepth) refuse_depth(kMaxDepth);
    const NodeId id = graph_.add_parent(kind, type);
    graph_.make_room(id, size);
    open_.push_back({id, 0});
    return id;
  }

  ByteCursor in_;
  Graph& graph_;
  std::size_t owed_ = 0;
  std::vector<Frame> open_;
  std::vector<NodeId> identities_;
  std::vector<const Class*> classes_;
};

}  // namespace

NodeId read_tape(ByteView tape, Graph& graph) {
  TapeReader reader(tape, graph);
  try {
    return reader.read();
  } catch (const Error& error) {
    throw error.within("a Value, at its byte " + std::to_string(tape.size() - reader.left()));
  }
}

void check_tape(ByteView tape) {
  // Most Values are one number or one short string, which need no graph.
  if (tape.size() >= 2) {
    const Kind kind{tape[0]};
    if (is_number(kind) && kind != Kind::boolean && tape.size() == 1U + primitive(kind).width)
      return;
    if (kind == Kind::string && tape[1] == tape.size() - 2 && is_plain<Nul::one_byte>(tape)) return;
  }
  Graph graph;
  read_tape(tape, graph);
}

ByteView TapeWriter::write(const Graph& graph, NodeId root, CopyBudget& budget) {
  tape_.clear();
  open_.clear();
  identities_.clear();
  if (!classes_.empty()) classes_ = {};
  if (numbers_.size() < graph.size()) numbers_.resize(graph.size());

  put(graph, root, budget);
  while (!open_.empty()) {
    const std::span<const NodeId> left = open_.back();
    if (left.empty()) {
      open_.pop_back();
    } else {
      open_.back() = left.subspan(1);
      put(graph, left.front(), budget);
    }
  }
  return tape_.view();
}

void TapeWriter::put(const Graph& graph, NodeId id, CopyBudget& budget) {
  const Node& node = graph[id];
  if (has_identity(node.kind)) {
    if (numbers_[id] < identities_.size() && identities_[numbers_[id]] == id) {
      tape_.append_le<std::uint8_t>(FARO_VALUE_REFERENCE);
      put_count(numbers_[id]);
      return;
    }
    numbers_[id] = static_cast<std::uint32_t>(identities_.size());
    identities_.push_back(id);
  }
  budget.spend(node);
  put_head(node);
  if (has_children(node.kind)) {
    if (open_.size() == kMaxDepth) refuse_depth(kMaxDepth);
    open_.push_back(graph.children(node));
  }
}

void TapeWriter::put_head(const Node& node) {
  const std::size_t type = define(node.type);
  tape_.append_le(node.kind);
  if (has_class(node.kind)) put_count(type);
  if (is_number(node.kind)) {
    store_le(tape_.room(sizeof node.bits), node.bits);
    tape_.commit(primitive(node.kind).width);
    return;
  }
  if (node.kind == Kind::null || node.kind == Kind::class_object || node.kind == Kind::object) {
    return;
  }
  if (node.kind == Kind::numbers) tape_.append_le(node.element);
  put_count(node.size);
  if (!has_children(node.kind)) tape_.append(node.bytes());
}

// It recurses over a class's ancestors, which are few.
std::size_t TapeWriter::define(const Class* type) {
  if (type == nullptr) return 0;
  if (const auto found = classes_.find(type); found != classes_.end()) return found->second;
  const std::size_t parent = define(type->parent);
  tape_.append_le<std::uint8_t>(FARO_VALUE_DEFINITION);
  put_text(type->name);
  tape_.append_le(type->flags);
  tape_.append_le(type->uid);
  put_count(parent);
  put_count(type->fields.size());
  for (const Field& field : type->fields) {
    put_text(field.name);
    put_text(field.signature);
  }
  return classes_.emplace(type, classes_.size() + 1).first->second;
}

void TapeWriter::put_count(std::size_t count) {
  std::uint8_t* const start = tape_.room(kLongestVarint);
  tape_.commit(static_cast<std::size_t>(write_varint(start, count) - start));
}

void TapeWriter::put_text(std::string_view text) {
  put_count(text.size());
  tape_.append(as_bytes(text));
}

}  // namespace faro::jvm
