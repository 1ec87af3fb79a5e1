#include "writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::kryo {
namespace {

void put_count(std::uint64_t count, Sink& out) {
  out.reach(put_varint(out.room(Sink::kSlack), count));
}

[[noreturn]] void refuse_unregistered(const Form& form) {
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("the class {} is not registered, and {} is true; add it to {}",
                  quote_if_needed(form.name), kRegistrationRequired.key, kClassesToRegister.key));
}

}  // namespace

void Writer::cannot_write(const Form& form, const std::string& reason) {
  refuse(fmt::format("cannot write this {}: {}", quote_if_needed(form.name), reason));
}

void Writer::check_object(const Node& node, const Form& form) const {
  if (node.type == form.type) return;
  if (node.type->field_names != form.type->field_names ||
      node.type->by_name.size() != form.type->by_name.size()) {
    cannot_write(form, fmt::format("it has the fields {}, and is described with {}",
                                   quote(node.type->field_names), quote(form.type->field_names)));
  }
  for (const NodeId child : graph_->children(node)) {
    if ((*graph_)[child].kind == Kind::data && (*graph_)[child].size > 0) {
      cannot_write(form, "it has data of its own class's making; use the java serializer");
    }
  }
}

void Writer::write(const Graph& graph, NodeId root, Sink& out) {
  graph_ = &graph;
  budget_ = CopyBudget(graph);
  names_.clear();
  first_number_ = next_number_;
  if (numbers_.size() < graph.size()) numbers_.resize(graph.size());
  put(root, nullptr, out);
  while (!frames_.empty()) step(out);
}

void Writer::step(Sink& out) {
  const Form* const form = frames_.back().form;
  const Node& node = (*graph_)[frames_.back().node];
  const std::size_t index = frames_.back().next++;
  if (index == (node.kind == Kind::object ? form->children.size() : node.size)) {
    frames_.pop_back();
    return;
  }
  if (node.kind != Kind::object) {
    if (form->style == Style::scala_map && index % 2 == 0) {
      put_tag(forms_.tuple(2), out);
      if (setup_.tracks_references()) put_count(kNew, out);
      ++next_number_;
    }
    put(graph_->children(node)[index], node.kind == Kind::array ? form->children[0] : nullptr, out);
  } else {
    put_field(node, *form, index, out);
  }
}

void Writer::put(NodeId id, const Form* declared, Sink& out) {
  const Node& node = (*graph_)[id];
  if (node.kind == Kind::null) {
    put_null(declared, out);
    return;
  }
  const Form& form = forms_.of(node);
  if (form.kind != node.kind) {
    cannot_write(form, "Kryo stores its class in another way; use the java serializer");
  }
  const bool tracked = setup_.tracks_references() && !is_number(node.kind);
  const bool met = tracked && has_identity(node.kind) && numbers_[id] >= first_number_;
  if (declared == nullptr) {
    put_tag(form, out);
  } else if (declared != &form && !(met && declared->can_refer_to(node))) {
    cannot_write(form, "it stands where its class declares a " + declared->name);
  } else if (!form.id && setup_.requires_registration()) {
    refuse_unregistered(form);
  }

  if (met) {
    put_count(numbers_[id] - first_number_ + kFirstNumber, out);
    return;
  }
  if (tracked) {
    numbers_[id] = next_number_++;
    put_count(kNew, out);
  } else if (declared != nullptr && !form.has_null()) {
    put_count(kNew, out);
  }
  budget_.spend(node);
  put_content(id, form, out);
}

void Writer::put_null(const Form* declared, Sink& out) const {
  const bool own = declared != nullptr && !setup_.tracks_references();
  const bool as_string = own && (declared->kind == Kind::string || declared->is_text());
  out.big<std::uint8_t>(as_string ? kNullString : kNull);
  if (own && declared->kind == Kind::class_object) out.big(false);
}

void Writer::put_tag(const Form& form, Sink& out) {
  if (form.id) {
    put_count(*form.id + kFirstNumber, out);
    return;
  }
  if (setup_.requires_registration()) refuse_unregistered(form);
  const auto known = std::ranges::find(names_, &form);
  put_count(kNew, out);
  put_count(static_cast<std::size_t>(known - names_.begin()), out);
  if (known != names_.end()) return;
  names_.push_back(&form);
  out.reach(Wire::put_string(out.room(2 * form.name.size() + Sink::kSlack), form.name, false));
}

void Writer::put_content(NodeId id, const Form& form, Sink& out) {
  const Node& node = (*graph_)[id];
  if (has_children(node.kind)) {
    open(id, form, out);
  } else if (node.kind == Kind::string) {
    std::uint8_t* room = out.room(std::size_t{2} * node.size + Sink::kSlack);
    out.reach(Wire::put_string(room, node.text(), true), id);
  } else if (node.kind == Kind::numbers) {
    put_numbers(id, out);
  } else if (node.kind == Kind::class_object) {
    put_class(*node.type, out);
  } else if (node.kind == Kind::constant) {
    const auto found = std::ranges::find(form.constants, node.text());
    if (found == form.constants.end()) cannot_write(form, "it has no " + quote(node.text()));
    put_count(static_cast<std::size_t>(found - form.constants.begin()) + 1, out);
  } else {
    out.reach(wire_.put_number(out.room(Sink::kSlack), node.kind, node.bits), id);
  }
}

// A primitive type has the id of its box, and a flag.
void Writer::put_class(const Class& type, Sink& out) {
  const auto* number = std::ranges::find(kPrimitives, type.name, &Primitive::name);
  const char* box = type.name == "void" ? "java.lang.Void" : nullptr;
  if (number != std::end(kPrimitives)) box = number->box;
  put_tag(forms_.find(box != nullptr ? box : type.name), out);
  out.big(box != nullptr);
}

void Writer::put_numbers(NodeId id, Sink& out) const {
  const Node& node = (*graph_)[id];
  const bool varints = wire_.is_varint(node.element);
  std::uint8_t* at = out.room(node.byte_count() + (varints ? node.size : 0) + Sink::kSlack);
  at = Wire::put_length(at, node.size);
  if (varints) {
    for (std::size_t i = 0; i < node.size; ++i) {
      at = wire_.put_number(at, node.element, node.number_at(i).bits);
    }
  } else {
    copy_swapped(at, node.bytes(), wire_.unsafe() ? Kind::i8 : node.element);
    at += node.byte_count();
  }
  out.reach(at, id);
}

void Writer::open(NodeId id, const Form& form, Sink& out) {
  const Node& node = (*graph_)[id];
  if (node.kind == Kind::object) {
    check_object(node, form);
  } else if (node.kind == Kind::array) {
    out.reach(Wire::put_length(out.room(Sink::kSlack), node.size));
  } else if (form.style == Style::singleton) {
    if (node.size > 0) cannot_write(form, "it is not empty");
  } else if (form.style == Style::java_list) {
    put_count(node.size, out);
  } else if (node.kind != Kind::tuple) {
    out.reach(wire_.put_size(out.room(Sink::kSlack), node.size / (node.kind == Kind::map ? 2 : 1)));
  }
  enter(id, form);
}

void Writer::enter(NodeId id, const Form& form) {
  if (frames_.size() == kMaxDepth) {
    if (setup_.tracks_references()) refuse_depth(kMaxDepth);
    refuse(fmt::format("a value nests deeper than {} levels, or has a cycle, which needs {}",
                       kMaxDepth, kReferenceTracking.key));
  }
  frames_.push_back({id, 0, &form});
}

}  // namespace faro::kryo
