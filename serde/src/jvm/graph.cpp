#include "faro/serde/detail/jvm/graph.h"

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::jvm {

std::string class_name(const Node& node) {
  switch (node.kind) {
    case Kind::string: return std::string(kString);
    case Kind::class_object: return "java.lang.Class";
    case Kind::numbers: return {'[', primitive(node.element).code};
    case Kind::tuple: return tuple_class(node.size);
    default: break;
  }
  if (is_number(node.kind)) return primitive(node.kind).box;
  if (node.type != nullptr) return node.type->name;
  return std::string(node.kind == Kind::list ? kArrayList : node.kind == Kind::map ? kHashMap : "");
}

std::string describe(const Node& node) {
  if (node.kind == Kind::null) return "null";
  if (node.kind == Kind::numbers) {
    return std::string("an array of ") + primitive(node.element).name;
  }
  return "a " + quote_if_needed(class_name(node));
}

NodeId Graph::add_bytes(Kind kind, ByteView bytes, const Class* type) {
  Node& node = add(kind);
  node.size = checked_length(bytes.size());
  node.data = bytes.data();
  node.type = type;
  bytes_ += bytes.size();
  return last();
}

NodeId Graph::add_string(std::string_view text, bool lone_surrogate) {
  const NodeId id = add_bytes(Kind::string, as_bytes(text));
  nodes_[id].lone_surrogate = lone_surrogate;
  return id;
}

NodeId Graph::add_numbers(Kind element, const void* data, std::size_t count) {
  Node& node = add(Kind::numbers);
  node.element = element;
  node.size = checked_length(count);
  node.data = static_cast<const std::uint8_t*>(data);
  bytes_ += node.byte_count();
  return last();
}

void Graph::make_room(NodeId parent, std::size_t count) {
  nodes_[parent].first_link = links_.size();
  nodes_[parent].size = checked_length(count);
  for (std::size_t i = 0; i < count; ++i) links_.push_back(kNullNode);
}

void Graph::adopt(NodeId parent, std::span<const NodeId> children) {
  nodes_[parent].first_link = links_.size();
  nodes_[parent].size = checked_length(children.size());
  for (const NodeId child : children) links_.push_back(child);
}

void Graph::adopt_slots(NodeId object, std::span<const NodeId> slots) {
  const std::vector<std::uint32_t>& elements = nodes_[object].type->elements;
  if (elements.empty()) {
    adopt(object, slots);
    return;
  }
  recast(object, Kind::tuple);
  make_room(object, elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i) set_child(object, i, slots[elements[i]]);
}

void Graph::clear() {
  nodes_.resize(1);
  links_.clear();
  bytes_ = 0;
  arena_.reset();
}

void Graph::refuse_size() {
  refuse("a record, or a java stream between two resets, has more than " +
         std::to_string(kMaxNodes) + " values");
}

void CopyBudget::refuse() const {
  throw Error(is_callers_ ? ErrorCode::unsupported : ErrorCode::bad_data,
              "its shared references expand to more than " + format_size(limit_));
}

void refuse(std::string_view message) { throw Error(ErrorCode::bad_data, std::string(message)); }

void refuse_unsupported(std::string_view message) {
  throw Error(ErrorCode::unsupported, std::string(message));
}

void refuse_depth(std::size_t limit) {
  refuse("a value nests deeper than the limit of " + std::to_string(limit) + " levels");
}

std::uint32_t checked_length(std::uint64_t length) {
  if (length > kMaxLength) {
    refuse("a length of " + std::to_string(length) + " is above the limit of 2147483647");
  }
  return static_cast<std::uint32_t>(length);
}

void check_booleans(ByteView booleans) {
  for (const std::uint8_t boolean : booleans) {
    if (boolean > 1) refuse("a boolean is neither 0 nor 1");
  }
}

}  // namespace faro::jvm
