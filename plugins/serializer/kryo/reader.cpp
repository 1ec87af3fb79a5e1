#include "reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"

namespace faro::kryo {
namespace {

bool can_be_class_name(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(as_bytes(name), [](std::uint8_t c) { return c > ' '; });
}

constexpr const char* kNoObject = "no object starts here";

// Unless the class is declared, its tag may be nonsense too.
[[noreturn]] void refuse_marker(const Form& form, std::uint32_t marker, bool declared) {
  throw Misread(ErrorCode::bad_data,
                fmt::format("a {} has the marker {}, which refers to nothing; check {}",
                            quote_if_needed(form.name), marker, kReferenceTracking.key),
                declared ? fmt::format("no {} starts here", quote_if_needed(form.name)) : kNoObject,
                false);
}

[[noreturn]] void refuse_tag(const std::string& message) {
  throw Misread(ErrorCode::bad_data, message, kNoObject, false);
}

}  // namespace

Trail Reader::trail(std::size_t objects) const {
  Trail trail{.closed = closed_,
              .named = named_,
              .movable_id = highest_id_ >= kBeforeUsers,
              .whole = frames().empty() && value_count() == objects};
  for (std::size_t i = 0; i < frames().size(); ++i) {
    const Form& form = *static_cast<const Form*>(frames()[i].context);
    if (!form.is_record || form.parts.empty()) continue;
    // A child that is open already counts as a value.
    const std::size_t end = i + 1 < frames().size() ? frames()[i + 1].first - 1 : value_count();
    trail.open = form.type;
    trail.field = std::min(end - frames()[i].first, form.parts.size() - 1);
  }
  return trail;
}

void Reader::step(Cursor& in) {
  named_ = false;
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

void Reader::close_object(const Form& form) {
  scratch_.resize(children().size());
  for (std::size_t i = 0; i < scratch_.size(); ++i) {
    scratch_[form.type->by_name[form.parts[i].rank]] = children()[i];
  }
  nodes().adopt_slots(frame()->node, scratch_);
  if (form.is_record) closed_ = form.type;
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
  } else {
    read_marked(in, *form, declared != nullptr);
  }
}

void Reader::read_marked(Cursor& in, const Form& form, bool declared) {
  const bool tracked = tracks_references_ && !is_number(form.kind);
  const bool marked = tracked || (declared && !form.has_null());
  const std::uint32_t marker = marked ? get_varint(in) : kNew;
  if (marker == kNew) {
    const NodeId id = read_content(in, form);
    if (tracked) shared_.push_back(id);
  } else if (marker == kNull && declared) {
    add(kNullNode);
  } else if (tracked && marker - kFirstNumber < shared_.size()) {
    const NodeId id = shared_[marker - kFirstNumber];
    if (declared && !form.can_refer_to(graph()[id])) {
      refuse(fmt::format("a {} refers to {}", quote_if_needed(form.name), describe(graph()[id])));
    }
    add(id);
  } else {
    refuse_marker(form, marker, declared);
  }
}

const Form* Reader::read_tag(Cursor& in, bool for_object) {
  const std::uint32_t tag = get_varint(in);
  if (tag == kNull) return nullptr;
  if (tag != kNew) {
    const std::uint32_t id = tag - kFirstNumber;
    highest_id_ = std::max(highest_id_, id);
    return for_object ? &forms_.numbered(id) : &forms_.find(id);
  }

  const std::uint32_t number = get_varint(in);
  if (number < names_.size()) return for_object ? &names_[number]->usable() : names_[number];
  Text name;
  if (number > names_.size() || !Wire::get_string(in, nodes().arena(), name)) {
    refuse_tag(fmt::format("the class name number {} has not been given", number));
  }
  const Form& form = forms_.find(name.text);
  if (for_object && form.kind == Kind::null && !can_be_class_name(name.text)) {
    refuse_tag("no class can have the name " + quote(name.text));
  }
  named_ = true;
  closed_ = nullptr;
  if (for_object) form.usable();
  if (!form.id && setup_.requires_registration()) {
    refuse(fmt::format("the class {} is not registered, and {} is true", quote_if_needed(form.name),
                       kRegistrationRequired.key));
  }
  return names_.emplace_back(&form);
}

NodeId Reader::read_class(Cursor& in) {
  const Form* named = read_tag(in, false);
  const bool is_primitive = in.byte() == 1;
  if (named == nullptr) return kNullNode;
  return nodes().add_parent(Kind::class_object, &forms_.class_named(*named, is_primitive));
}

NodeId Reader::read_content(Cursor& in, const Form& form) {
  if (form.is_text() && in.peek() == kNullString) {
    in.byte();
    add(kNullNode);
    return kNullNode;
  }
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
    case Kind::class_object: return read_class(in);
    case Kind::tuple: return read_bare_tuple(in, form);
    case Kind::string: {
      Text string;
      if (!Wire::get_string(in, nodes().arena(), string)) return kNullNode;
      return nodes().add_string(string.text, string.lone_surrogate);
    }
    case Kind::constant:
      if (!Wire::get_length(in, length)) return kNullNode;
      if (length >= form.constants.size()) {
        refuse(fmt::format("the enum {} has no constant with the ordinal {}",
                           quote_if_needed(form.name), length));
      }
      return nodes().add_bytes(Kind::constant, as_bytes(form.constants[length]), form.type);
    case Kind::numbers:
      if (!Wire::get_length(in, length)) return kNullNode;
      return read_array(in, form.numbers[0], length, Coding::usual);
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

NodeId Reader::read_array(Cursor& in, Kind kind, std::size_t count, Coding coding) {
  if (!wire_.is_varint(kind)) return read_numbers(in, kind, count, !wire_.unsafe(), nodes());
  for (Cursor ahead({in.at + scanned_bytes_, in.end}); scanned_count_ < count; ++scanned_count_) {
    ahead.need(count - scanned_count_);
    get_varlong(ahead);
    scanned_bytes_ = static_cast<std::size_t>(ahead.at - in.at);
  }
  scanned_count_ = scanned_bytes_ = 0;

  const std::size_t width = primitive(kind).width;
  std::uint8_t* const numbers = nodes().arena().allocate(count * width + sizeof(std::uint64_t));
  for (std::size_t i = 0; i < count; ++i)
    store_le(numbers + i * width, wire_.get_number(in, kind, coding));
  return nodes().add_numbers(kind, numbers, count);
}

}  // namespace faro::kryo
