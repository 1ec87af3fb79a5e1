#include "writer.h"

#include <algorithm>
#include <bit>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::java {
namespace {

void put_name(std::string_view name, Sink& out) {
  std::uint8_t* const units = out.room(2 * name.size() + 2) + 2;
  const auto size = static_cast<std::size_t>(put_units(name, Nul::two_bytes, units) - units);
  if (size > kMaxShortString) refuse("the name " + quote(name) + " is too long for a JVM");
  store_be(units - 2, static_cast<std::uint16_t>(size));
  out.commit(size + 2);
}

void put_block(ByteView block, Sink& out) {
  if (block.size() <= 0xff) {
    out.big(Code::block);
    out.big(static_cast<std::uint8_t>(block.size()));
  } else {
    out.big(Code::long_block);
    out.big(static_cast<std::uint32_t>(block.size()));
  }
  out.append(block);
}

void put_proxy(const Class& type, Sink& out) {
  const std::vector<std::string> interfaces = split_list(type.name);
  out.big(Code::proxy_descriptor);
  out.big(static_cast<std::uint32_t>(interfaces.size()));
  for (const std::string& name : interfaces) put_name(name, out);
}

[[noreturn]] void cannot_write(const Class& type, const char* reason) {
  throw Error(ErrorCode::unsupported,
              "cannot write this " + quote_if_needed(type.name) + ", since " + reason);
}

}  // namespace

void Writer::forget_classes() {
  classes_.clear();
  signatures_.clear();
}

void Writer::write(const Graph& graph, NodeId root, Sink& out) {
  graph_ = &graph;
  first_object_ = next_;
  if (objects_.size() < graph.size()) objects_.resize(graph.size());
  put(root, out);
  while (!frames_.empty()) step(out);
}

void Writer::step(Sink& out) {
  Frame& frame = frames_.back();
  const Node& node = (*graph_)[frame.node];
  if (frame.next == node.size) {
    if (frame.layout == nullptr && node.kind != Kind::array) out.big(Code::end_of_data);
    frames_.pop_back();
    return;
  }
  const std::size_t slot = frame.next++;
  std::size_t index = slot;
  if (node.kind == Kind::tuple && node.size >= 10) {
    // Its fields go by name: _1, _10, _11, _2.
    const auto& elements = frame.layout->elements;
    index = static_cast<std::size_t>(std::ranges::find(elements, index) - elements.begin());
  }
  const NodeId child = graph_->children(node)[index];
  if (frame.layout != nullptr && is_number(frame.layout->slots[slot].kind)) {
    put_number(child, out);
  } else {
    put(child, out);
  }
}

void Writer::put(NodeId id, Sink& out) {
  const Node& node = (*graph_)[id];
  if (has_identity(node.kind) && refer(objects_[id], first_object_, out)) return;
  switch (node.kind) {
    case Kind::null: out.big(Code::null); break;
    case Kind::string: put_string(node.text(), id, out); break;
    case Kind::constant:
      start(Code::constant, *node.type, id, out);
      put_string(node.text(), id, out);
      break;
    case Kind::class_object: start(Code::class_object, *node.type, id, out); break;
    case Kind::numbers: put_numbers(id, out); break;
    case Kind::array:
      start(Code::array, *node.type, id, out);
      out.big(node.size);
      frames_.push_back({id, 0, nullptr});
      break;
    case Kind::tuple:
    case Kind::object: {
      const Class& type = node.kind == Kind::tuple ? library_.tuple(node.size) : *node.type;
      start(Code::object, type, id, out);
      frames_.push_back({id, 0, &type});
      break;
    }
    case Kind::list:
    case Kind::map: put_collection(id, out); break;
    case Kind::data: frames_.push_back({id, 0, nullptr}); break;
    case Kind::block: put_block(node.bytes(), out); break;
    default: start(Code::object, library_.box(node.kind), id, out); put_number(id, out);
  }
}

void Writer::put_number(NodeId id, Sink& out) {
  const Node& node = (*graph_)[id];
  out.reach(put_big(out.room(Sink::kSlack), node.kind, node.bits), id);
}

void Writer::put_numbers(NodeId id, Sink& out) {
  const Node& node = (*graph_)[id];
  start(Code::array, library_.array_of(node.element), id, out);
  std::uint8_t* at = Wire::put_length(out.room(node.byte_count() + Sink::kSlack), node.size);
  copy_swapped(at, node.bytes(), node.element);
  out.reach(at + node.byte_count(), id);
}

void Writer::put_collection(NodeId id, Sink& out) {
  const Node& node = (*graph_)[id];
  if (node.type != nullptr) cannot_write(*node.type, "only its elements are known; use kryo");
  if (node.kind == Kind::list) {
    start(Code::object, library_.array_list(), id, out);
    out.big(node.size);
    out.big(Code::block);
    out.big<std::uint8_t>(4);
    out.big(node.size);
  } else {
    // A JVM sizes its table anew, whatever the threshold and the buckets say.
    const std::uint32_t buckets = std::bit_ceil(std::clamp(node.size, 16U, 1U << 30));
    start(Code::object, library_.hash_map(), id, out);
    out.big(0.75F);
    out.big(buckets / 4 * 3);
    out.big(Code::block);
    out.big<std::uint8_t>(8);
    out.big(buckets);
    out.big(node.size / 2);
  }
  frames_.push_back({id, 0, nullptr});
}

void Writer::start(Code code, const Class& type, NodeId id, Sink& out) {
  out.big(code);
  put_class(&type, out);
  objects_[id] = next_++;
}

void Writer::put_class(const Class* type, Sink& out) {
  while (type != nullptr) {
    Handle& handle = classes_[type];
    if (refer(handle, first_, out)) return;
    handle = next_++;
    if ((type->flags & FARO_CLASS_PROXY) != 0) {
      put_proxy(*type, out);
    } else {
      put_descriptor(*type, out);
    }
    out.big(Code::end_of_data);
    const Class& base = library_.enum_base();
    type = (type->flags & FARO_CLASS_ENUM) != 0 && type->name != base.name ? &base : type->parent;
  }
  out.big(Code::null);
}

void Writer::put_descriptor(const Class& type, Sink& out) {
  if ((type.flags & FARO_CLASS_NO_UID) != 0) {
    cannot_write(type,
                 "its serialVersionUID is not known; state it with JvmClass::uid in the record "
                 "that describes the class, or use kryo");
  }
  out.big(Code::descriptor);
  put_name(type.name, out);
  out.big(Library::uid_of(type));
  out.big(type.flags);
  out.big(static_cast<std::uint16_t>(type.fields.size()));
  for (const Field& field : type.fields) {
    out.big(field.signature[0]);
    put_name(field.name, out);
    if (field.signature.size() == 1) continue;
    Handle& handle = signatures_[field.signature];
    if (refer(handle, first_, out)) continue;
    handle = next_++;
    out.big(Code::string);
    put_name(field.signature, out);
  }
}

void Writer::put_string(std::string_view text, NodeId id, Sink& out) {
  ++next_;
  out.reach(Wire::put_string(out.room(2 * text.size() + Sink::kSlack), text, true), id);
}

bool Writer::refer(Handle handle, Handle oldest, Sink& out) const {
  if (handle < oldest) return false;
  out.big(Code::reference);
  out.big(checked_length(kFirstHandle + handle - first_));
  return true;
}

}  // namespace faro::java
