#include "faro/serde/value.h"

#include <algorithm>

#include "faro/base/text.h"
#include "faro/serde/detail/jvm/convert.h"

namespace faro {

/// A graph that Values are taken apart into and put together from. It borrows their bytes.
class Value::Nodes : public jvm::Graph {
 public:
  jvm::NodeId read(const Value& value) { return jvm::read_tape(value.bytes(), *this); }

  /// Reads a value that must be of a kind from `first` to `last`, or stand for one.
  jvm::Node read(const Value& value, Kind first, Kind last, const char* wanted) {
    const jvm::NodeId root = read(value);
    if ((*this)[root].kind == Kind::object && last != Kind::object) {
      jvm::CopyBudget budget(*this);
      unwrap(*this, root, budget);
    }
    const jvm::Node node = (*this)[root];
    if (node.kind < first || node.kind > last) {
      jvm::refuse(std::string("expected ") + wanted + " and found " + describe(node));
    }
    return node;
  }

  Value make(jvm::NodeId id) {
    jvm::CopyBudget budget(*this);
    Value value;
    value.tape_ = as_text(writer_.write(*this, id, budget));
    return value;
  }

  Value make(Kind kind, const jvm::Class* type, const std::vector<jvm::NodeId>& children) {
    const jvm::NodeId id = add_parent(kind, type);
    adopt(id, children);
    return make(id);
  }

  Value collect(Kind kind, const std::vector<Value>& items) {
    std::vector<jvm::NodeId> children;
    children.reserve(items.size());
    for (const Value& item : items) children.push_back(read(item));
    return make(kind, nullptr, children);
  }

 private:
  jvm::TapeWriter writer_;
};

Value Value::from_object(const faro_type& type, const void* object) {
  jvm::Mapping mapping;
  jvm::GraphBuilder builder;
  Nodes nodes;
  return nodes.make(builder.build(mapping.shape_of(type), object, nodes));
}

void Value::fill(const faro_type& type, void* object) const {
  jvm::Mapping mapping;
  Nodes nodes;
  jvm::ObjectFiller().fill(mapping.shape_of(type), object, nodes, nodes.read(*this));
}

Value Value::tuple(const std::vector<Value>& items) { return Nodes().collect(Kind::tuple, items); }

Value Value::list(const std::vector<Value>& items) { return Nodes().collect(Kind::list, items); }

Value Value::map(const std::vector<std::pair<Value, Value>>& entries) {
  Nodes nodes;
  std::vector<jvm::NodeId> children;
  for (const auto& [key, value] : entries) {
    children.push_back(nodes.read(key));
    children.push_back(nodes.read(value));
  }
  return nodes.make(Kind::map, nullptr, children);
}

Value Value::constant(std::string_view enum_class, std::string_view name) {
  Nodes nodes;
  Value made = nodes.make(
      nodes.add_bytes(Kind::constant, as_bytes(name), &nodes.classes().enumeration(enum_class)));
  jvm::check_tape(made.bytes());
  return made;
}

Value Value::object(std::string_view jvm_class,
                    const std::vector<std::pair<std::string, Value>>& fields,
                    std::int64_t serial_version_uid) {
  Nodes nodes;
  jvm::Definition definition{.name = std::string(jvm_class), .uid = serial_version_uid};
  for (const auto& [name, value] : fields) {
    const Kind kind = value.kind();
    definition.fields.push_back({name, is_number(kind) ? std::string(1, primitive(kind).code)
                                                       : std::string(jvm::kObjectSignature)});
  }
  jvm::sort_fields(definition.fields);
  std::vector<jvm::NodeId> children;
  for (const jvm::Field& field : definition.fields) {
    const auto named = [&](const auto& given) { return given.first == field.name; };
    if (std::count_if(fields.begin(), fields.end(), named) > 1) {
      throw Error(ErrorCode::invalid_argument, "an object repeats the field " + quote(field.name));
    }
    children.push_back(nodes.read(std::find_if(fields.begin(), fields.end(), named)->second));
  }
  Value made = nodes.make(Kind::object, &nodes.classes().intern(std::move(definition)), children);
  jvm::check_tape(made.bytes());
  return made;
}

Value::Kind Value::kind() const {
  if (bytes()[0] != FARO_VALUE_DEFINITION) return Kind{bytes()[0]};
  Nodes nodes;
  return nodes[nodes.read(*this)].kind;
}

std::string Value::class_name() const {
  Nodes nodes;
  return jvm::class_name(nodes[nodes.read(*this)]);
}

std::int64_t Value::integer() const {
  return jvm::integer_of(Nodes().read(*this, Kind::i8, Kind::i64, "an integer"));
}

std::string Value::constant_name() const {
  return std::string(Nodes().read(*this, Kind::constant, Kind::constant, "an enum").text());
}

std::vector<Value> Value::items() const {
  Nodes nodes;
  const jvm::Node node = nodes.read(*this, Kind::numbers, Kind::list, "an array, tuple or list");
  std::vector<Value> items;
  items.reserve(node.size);
  for (std::size_t i = 0; i < node.size; ++i) {
    items.push_back(nodes.make(node.kind == Kind::numbers
                                   ? nodes.add_number(node.element, node.number_at(i).bits)
                                   : nodes.children(node)[i]));
  }
  return items;
}

std::vector<std::pair<Value, Value>> Value::entries() const {
  Nodes nodes;
  const auto children = nodes.children(nodes.read(*this, Kind::map, Kind::map, "a map"));
  std::vector<std::pair<Value, Value>> entries;
  for (std::size_t i = 0; i < children.size(); i += 2) {
    entries.emplace_back(nodes.make(children[i]), nodes.make(children[i + 1]));
  }
  return entries;
}

std::vector<std::pair<std::string, Value>> Value::fields() const {
  Nodes nodes;
  const jvm::Node node = nodes.read(*this, Kind::object, Kind::object, "an object");
  std::vector<std::pair<std::string, Value>> fields;
  fields.reserve(node.type->by_name.size());
  for (const std::uint32_t slot : node.type->by_name) {
    fields.emplace_back(node.type->slots[slot].field->name, nodes.make(nodes.children(node)[slot]));
  }
  return fields;
}

Value Value::field(std::string_view name) const {
  Nodes nodes;
  const jvm::Node node = nodes.read(*this, Kind::object, Kind::object, "an object");
  for (const std::uint32_t slot : node.type->by_name) {
    if (node.type->slots[slot].field->name == name) return nodes.make(nodes.children(node)[slot]);
  }
  jvm::refuse(describe(node) + " has no field " + quote(name) + ", only " +
              quote(node.type->field_names));
}

}  // namespace faro
