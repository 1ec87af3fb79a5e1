#include "reader.h"

#include <fmt/core.h>

#include "faro/base/text.h"
#include "library.h"

namespace faro::java {
namespace {

/// A class and its ancestors are one step, which starts again if it is incomplete.
constexpr std::size_t kMaxDescriptorBytes = kMiB;

[[noreturn]] void unexpected(Code code, const char* wanted) {
  if (code == Code::exception) refuse("the JVM failed here while it wrote the stream");
  const auto byte = static_cast<unsigned>(code);
  refuse(
      fmt::format("expected {} and found the byte {:#04x}{}", wanted, byte,
                  byte == 0xac ? ", as in a second header: java streams do not concatenate" : ""));
}

bool is_block(Code code) { return code == Code::block || code == Code::long_block; }

void check_field(const Class& owner, Code code) {
  if ((owner.flags & FARO_CLASS_WRITES_DATA) == 0) return;
  if (!is_block(code) && code != Code::end_of_data) return;
  refuse_unsupported("the class " + quote(owner.name) +
                     " skips defaultWriteObject, so only its own code can read it");
}

void check_no_annotations(const Definition& type, Code code) {
  if (code == Code::end_of_data) return;
  const std::string subject = "the class " + quote(type.name);
  if (code < Code::null || code > Code::constant) refuse(subject + " is malformed");
  refuse_unsupported(subject + " has annotations, which Spark does not write");
}

void check_size(const Cursor& in, const std::uint8_t* start) {
  if (static_cast<std::size_t>(in.at - start) > kMaxDescriptorBytes) {
    refuse("the description of a class is above the limit of 1 MiB");
  }
}

}  // namespace

void Reader::reset() {
  if (handles_.empty() && graph().size() == 1) return;
  handles_.clear();
  nodes().clear();
  nodes().classes().trim();
}

void Reader::step(Cursor& in) {
  settled_ = handles_.size();
  if (frame() == nullptr) {
    step_top(in);
    return;
  }
  const Node& parent = graph()[frame()->node];
  const std::size_t index = children().size();
  if (parent.kind == Kind::data) {
    step_data(in);
  } else if (index == frame()->count) {
    close_object();
  } else if (parent.kind == Kind::array) {
    read_value(in);
  } else if (parent.type->slots[index].kind == Kind::null) {
    check_field(*parent.type->slots[index].owner, Code{in.peek()});
    read_value(in);
  } else if (const Kind kind = parent.type->slots[index].kind; kind == Kind::data) {
    open(Kind::data, nullptr, 0);
  } else {
    add(nodes().add_number(kind, get_big(in, kind)));
  }
}

void Reader::step_top(Cursor& in) {
  const Code code{in.peek()};
  if (code == Code::reset) {
    in.byte();
    handles_.clear();  // The graph stays, since it holds the key.
  } else if (!is_block(code)) {
    read_value(in);
  } else if (takes_blocks_) {
    const ByteView block = read_block(in);
    add(nodes().add_numbers(Kind::i8, block.data(), block.size()));
  } else {
    refuse("expected an object and found primitives, which only a faro::Value can hold");
  }
}

ByteView Reader::read_block(Cursor& in) {
  const bool is_short = Code{in.byte()} == Code::block;
  const ByteView block = in.take(is_short ? in.byte() : checked_length(in.big<std::uint32_t>()));
  return as_bytes(nodes().arena().copy(as_text(block)));
}

void Reader::step_data(Cursor& in) {
  const Code code{in.peek()};
  if (code == Code::end_of_data) {
    in.byte();
    nodes().adopt(frame()->node, children());
    close();
  } else if (is_block(code)) {
    add(nodes().add_bytes(Kind::block, read_block(in)));
  } else {
    read_value(in);
  }
}

void Reader::close_object() {
  const Library& library = Library::get();
  const void* known = frame()->context;
  if (known != nullptr) {
    close_collection(known == &library.array_list() ? Kind::list : Kind::map);
  } else {
    nodes().adopt_slots(frame()->node, children());
  }
  close();
}

// Both write a block that ends with a size, and then their elements. ArrayList's is a capacity that
// a JVM ignores, and its field counts.
void Reader::close_collection(Kind kind) {
  const auto data = graph().children(graph()[children().back()]);
  const Node& block = graph()[data.empty() ? kNullNode : data.front()];
  bool sound = block.kind == Kind::block && block.size == (kind == Kind::list ? 4 : 8);
  if (sound) {
    elements_.assign(data.begin() + 1, data.end());
    sound = elements_.size() == (kind == Kind::list
                                     ? graph()[children().front()].bits
                                     : std::size_t{2} * load_be<std::uint32_t>(block.data + 4));
    for (const NodeId element : elements_) sound &= graph()[element].kind != Kind::block;
  }
  if (!sound) refuse(describe(graph()[frame()->node]) + " does not have the size that it states");
  nodes().recast(frame()->node, kind);
  nodes().adopt(frame()->node, elements_);
}

void Reader::read_value(Cursor& in) {
  if (Code{in.peek()} == Code::string || Code{in.peek()} == Code::long_string) {
    add(read_string(in));
    return;
  }
  switch (const Code code{in.byte()}) {
    case Code::null: add(kNullNode); break;
    case Code::reference: {
      const NodeId node = read_handle(in).node;
      if (node == kNullNode) refuse("expected an object and found a reference to a class");
      add(node);
      break;
    }
    case Code::object: read_object(in); break;
    case Code::array: read_array(in); break;
    case Code::constant: read_constant(in); break;
    case Code::class_object:
      add(remember(nodes().add_parent(Kind::class_object, read_class(in).type)));
      break;
    default: unexpected(code, "an object");
  }
}

void Reader::read_object(Cursor& in) {
  const Handle handle = read_class(in);
  if (is_number(handle.kind)) {
    add(remember(nodes().add_number(handle.kind, get_big(in, handle.kind))));
    return;
  }
  const Class& type = *handle.type;
  if (type.flags == FARO_CLASS_EXTERNAL) {
    refuse_unsupported("the class " + quote(type.name) +
                       " is in version 1 of the protocol, so only its own code can read it");
  }
  if (!has_objects(type)) {
    refuse(fmt::format("the class {}, with the flags {:#04x}, cannot have this object",
                       quote(type.name), type.flags));
  }
  const Class* known = nullptr;
  if (handle.kind == Kind::list) known = &Library::get().array_list();
  if (handle.kind == Kind::map) known = &Library::get().hash_map();
  remember(open(Kind::object, &type, type.slots.size(), known));
}

void Reader::read_array(Cursor& in) {
  const Class& type = *read_class(in).type;
  if (type.name[0] != '[') refuse("an array has the class " + quote(type.name));
  const std::size_t length = checked_length(in.big<std::uint32_t>());
  if (type.name.size() == 2) {
    add(remember(read_numbers(in, number_of(type.name[1]), length, true, nodes())));
  } else {
    remember(open(Kind::array, &type, length));
  }
}

void Reader::read_constant(Cursor& in) {
  const Class& type = *read_class(in).type;
  if ((type.flags & FARO_CLASS_ENUM) == 0) refuse(quote(type.name) + " is not an enum");
  const std::size_t handle = handles_.size();
  handles_.emplace_back();
  const ByteView name = graph()[read_string(in)].bytes();
  add(handles_[handle].node = nodes().add_bytes(Kind::constant, name, &type));
}

NodeId Reader::read_string(Cursor& in) {
  const Code code{in.byte()};
  if (code == Code::reference) {
    const NodeId node = read_handle(in).node;
    if (graph()[node].kind != Kind::string) refuse("expected a reference to a string");
    return node;
  }
  if (code != Code::string && code != Code::long_string) unexpected(code, "a string");
  const Text string = from_units(Wire::get_units(in, code), nodes().arena());
  return remember(nodes().add_string(string.text, string.lone_surrogate));
}

const Reader::Handle& Reader::read_handle(Cursor& in) const {
  const auto handle = in.big<std::uint32_t>();
  if (handle - kFirstHandle >= handles_.size()) {
    refuse(fmt::format("the reference {:#x} leads to nothing since the last reset", handle));
  }
  return handles_[handle - kFirstHandle];
}

NodeId Reader::remember(NodeId node) {
  handles_.push_back({node});
  return node;
}

Reader::Handle Reader::read_class(Cursor& in) {
  Handle handle;
  if (Code{in.peek()} == Code::reference) {
    in.byte();
    handle = read_handle(in);
  } else {
    handle = read_descriptors(in);
  }
  if (handle.type == nullptr) refuse("expected a class and found none");
  return handle;
}

// A class comes before its parent.
Reader::Handle Reader::read_descriptors(Cursor& in) {
  const std::uint8_t* const start = in.at;
  std::vector<std::pair<std::size_t, Definition>> chain;
  signature_bytes_ = 0;
  Code code{in.byte()};
  for (; code == Code::descriptor || code == Code::proxy_descriptor; code = Code{in.byte()}) {
    const std::size_t handle = handles_.size();
    handles_.emplace_back();
    chain.emplace_back(
        handle, code == Code::descriptor ? read_descriptor(in, start) : read_proxy(in, start));
    check_no_annotations(chain.back().second, Code{in.byte()});
  }
  if (code != Code::null && code != Code::reference) unexpected(code, "a class");
  Handle known = code == Code::null ? Handle() : read_handle(in);
  if (code == Code::reference && known.type == nullptr) refuse("a class's parent is no class");

  ClassPool& pool = nodes().classes();
  for (; !chain.empty(); chain.pop_back()) {
    auto& [handle, definition] = chain.back();
    definition.parent = known.type;
    // Only the names of arrays and enums matter, so that their Values are the same from any source.
    const bool enumeration = (definition.flags & FARO_CLASS_ENUM) != 0;
    const Class& type = definition.name.starts_with('[') ? pool.named(definition.name)
                        : enumeration                    ? pool.enumeration(definition.name)
                                                         : pool.intern(std::move(definition));
    known = handles_[handle] = {kNullNode, Library::get().kind_of(type), &type};
  }
  return known;
}

Definition Reader::read_descriptor(Cursor& in, const std::uint8_t* start) {
  Definition definition{read_name(in)};
  definition.uid = in.big<std::int64_t>();
  definition.flags = in.byte();
  if (definition.flags >= 2 * FARO_CLASS_ENUM) {
    refuse("the class " + quote(definition.name) + " has unknown flags");
  }
  check_size(in, start);
  for (auto left = in.big<std::uint16_t>(); left > 0; --left) {
    std::string signature(1, static_cast<char>(in.byte()));
    std::string name = read_name(in);
    if (const char code = signature[0]; code == 'L' || code == '[') {
      signature = graph()[read_string(in)].text();
      signature_bytes_ += signature.size();
      if (!signature.starts_with(code) || signature_bytes_ > kMaxDescriptorBytes) {
        refuse("the field " + quote(name) + " has a malformed type");
      }
    }
    definition.fields.push_back({std::move(name), std::move(signature)});
    check_size(in, start);
  }
  return definition;
}

Definition Reader::read_proxy(Cursor& in, const std::uint8_t* start) {
  Definition definition{.flags = FARO_CLASS_SERIALIZABLE | FARO_CLASS_PROXY};
  for (auto left = in.big<std::uint32_t>(); left > 0; --left) {
    const std::string name = read_name(in);
    // The class's name lists them, and a writer splits it again.
    if (split_list(name) != std::vector{name}) refuse("a proxy has the interface " + quote(name));
    definition.name += (definition.name.empty() ? "" : ",") + name;
    check_size(in, start);
  }
  return definition;
}

std::string Reader::read_name(Cursor& in) {
  return std::string(from_units(in.take(in.big<std::uint16_t>()), nodes().arena()).text);
}

}  // namespace faro::java
