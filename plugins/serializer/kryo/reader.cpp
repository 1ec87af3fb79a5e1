#include "reader.h"

#include <fmt/core.h>

namespace faro::kryo {

void Reader::step(Cursor& in) {
  if (frame() == nullptr) {
    names_.clear();
    shared_.clear();
    settled_names_ = 0;
    read_value(in, nullptr);
    return;
  }
  settled_names_ = names_.size();
  const Form& form = *static_cast<const Form*>(frame()->context);
  const std::size_t index = children().size();
  if (index == frame()->count) {
    if (form.kind == Kind::object) {
      close_object(form);
    } else if (form.style == Style::scala_map) {
      close_scala_map();
    } else {
      nodes().adopt(frame()->node, children());
    }
    close();
  } else if (form.kind != Kind::object) {
    read_value(in, form.kind == Kind::array ? form.children[0] : nullptr);
  } else {
    read_field(in, form, index);
  }
}

void Reader::read_field(Cursor& in, const Form& form, std::size_t index) {
  const auto [rank, coding] = form.parts[index];
  const Kind kind = form.type->slots[form.type->by_name[rank]].kind;
  if (is_number(kind)) {
    add(nodes().add_number(kind, wire_.get_number(in, kind, coding)));
  } else if (coding == Coding::bare) {
    const NodeId part = read_leaf(in, *form.children[index]);
    if (part == kNullNode) refuse("a " + form.name + " has no content");
    add(part);
  } else {
    read_value(in, form.children[index]);
  }
}

void Reader::close_object(const Form& form) {
  scratch_.resize(children().size());
  for (std::size_t i = 0; i < scratch_.size(); ++i) {
    scratch_[form.type->by_name[form.parts[i].rank]] = children()[i];
  }
  nodes().adopt_slots(frame()->node, scratch_);
}

void Reader::close_scala_map() {
  scratch_.clear();
  for (const NodeId id : children()) {
    const Node& entry = graph()[id];
    if (entry.kind != Kind::tuple || entry.size != 2) {
      refuse("an entry of a Scala map is " + describe(entry));
    }
    for (const NodeId half : graph().children(entry)) scratch_.push_back(half);
  }
  nodes().adopt(frame()->node, scratch_);
}

void Reader::read_value(Cursor& in, const Form* declared) {
  const Form* form = declared != nullptr ? &declared->usable() : read_tag(in);
  if (form == nullptr) {
    add(kNullNode);
    return;
  }
  const bool tracked = setup_.tracks_references() && !is_number(form->kind);
  const bool marked = tracked || (declared != nullptr && !form->has_null());
  const std::uint32_t marker = marked ? get_varint(in) : kNew;
  if (marker == kNew) {
    const NodeId id = read_content(in, *form);
    if (tracked) shared_.push_back(id);
  } else if (marker == kNull && declared != nullptr) {
    add(kNullNode);
  } else if (tracked && marker - kFirstNumber < shared_.size()) {
    const NodeId id = shared_[marker - kFirstNumber];
    if (declared != nullptr && !declared->can_refer_to(graph()[id])) {
      refuse(fmt::format("a {} refers to {}", form->name, describe(graph()[id])));
    }
    add(id);
  } else {
    refuse(fmt::format("a {} has the marker {}, which refers to nothing; check {}", form->name,
                       marker, kReferenceTracking.key));
  }
}

const Form* Reader::read_tag(Cursor& in) {
  const std::uint32_t tag = get_varint(in);
  if (tag == kNull) return nullptr;
  if (tag != kNew) return &forms_.numbered(tag - kFirstNumber);

  const std::uint32_t number = get_varint(in);
  if (number < names_.size()) return names_[number];
  Text name;
  if (number > names_.size() || !Wire::get_string(in, nodes().arena(), name)) {
    refuse(fmt::format("the class name number {} has not been given", number));
  }
  const Form& form = forms_.named(name.text);
  if (!form.id && setup_.requires_registration()) {
    refuse(fmt::format("the class {} is not registered, and {} is true", form.name,
                       kRegistrationRequired.key));
  }
  return names_.emplace_back(&form);
}

NodeId Reader::read_content(Cursor& in, const Form& form) {
  std::size_t count = form.children.size();
  if ((form.kind == Kind::list || form.kind == Kind::map) && form.style != Style::singleton) {
    count = form.style == Style::java_list ? checked_length(get_varint(in)) : wire_.get_size(in);
    if (form.style == Style::java_map) count *= 2;
  }
  const bool leaf = form.kind == Kind::array
                        ? !Wire::get_length(in, count)
                        : !has_children(form.kind) || (form.kind == Kind::tuple && count == 0);
  if (!leaf) return open(form.kind, form.type, count, &form);
  const NodeId id = read_leaf(in, form);
  add(id);
  return id;
}

NodeId Reader::read_leaf(Cursor& in, const Form& form) {
  std::size_t length = 0;
  switch (form.kind) {
    case Kind::array: return kNullNode;
    case Kind::tuple: return read_bare_tuple(in, form);
    case Kind::string: {
      Text string;
      if (!Wire::get_string(in, nodes().arena(), string)) return kNullNode;
      return nodes().add_string(string.text, string.lone_surrogate);
    }
    case Kind::constant:
      if (!Wire::get_length(in, length)) return kNullNode;
      if (length >= form.constants.size()) {
        refuse(fmt::format("the enum {} has no constant with the ordinal {}", form.name, length));
      }
      return nodes().add_bytes(Kind::constant, as_bytes(form.constants[length]), form.type);
    case Kind::numbers:
      if (!Wire::get_length(in, length)) return kNullNode;
      if (wire_.is_varint(form.numbers[0])) return read_varints(in, form.numbers[0], length);
      return read_numbers(in, form.numbers[0], length, !wire_.unsafe(), nodes());
    default: return nodes().add_number(form.kind, wire_.get_number(in, form.kind));
  }
}

NodeId Reader::read_bare_tuple(Cursor& in, const Form& form) {
  scratch_.clear();
  for (const Kind kind : form.numbers) {
    scratch_.push_back(nodes().add_number(kind, wire_.get_fixed(in, kind)));
  }
  const NodeId tuple = nodes().add_parent(Kind::tuple, nullptr);
  nodes().adopt(tuple, scratch_);
  return tuple;
}

NodeId Reader::read_varints(Cursor& in, Kind kind, std::size_t count) {
  for (Cursor ahead({in.at + scanned_bytes_, in.end}); scanned_count_ < count; ++scanned_count_) {
    ahead.need(count - scanned_count_);
    get_varlong(ahead);
    scanned_bytes_ = static_cast<std::size_t>(ahead.at - in.at);
  }
  scanned_count_ = scanned_bytes_ = 0;

  const std::size_t width = primitive(kind).width;
  std::uint8_t* const numbers = nodes().arena().allocate(count * width + sizeof(std::uint64_t));
  for (std::size_t i = 0; i < count; ++i) store_le(numbers + i * width, wire_.get_number(in, kind));
  return nodes().add_numbers(kind, numbers, count);
}

}  // namespace faro::kryo
