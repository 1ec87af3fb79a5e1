#include "faro/serde/detail/jvm/mapping.h"

#include <span>

#include "faro/abi/serializer.h"
#include "faro/base/error.h"
#include "faro/serde/detail/jvm/graph.h"

namespace faro::jvm {
namespace {

constexpr std::string_view kStringArray = "[Ljava.lang.String;";

std::span<const faro_field* const> fields_of(const faro_type& type) {
  return {type.fields, type.field_count};
}

std::string_view name_of(const faro_type& type) {
  if (type.name == nullptr || *type.name == '\0') {
    throw Error(ErrorCode::invalid_argument, "a record or an enum names no JVM class");
  }
  return type.name;
}

Kind number_for(const faro_type& type) {
  switch (type.kind) {
    case FARO_KIND_BOOL: return Kind::boolean;
    case FARO_KIND_I8: return Kind::i8;
    case FARO_KIND_I16:
    case FARO_KIND_U8: return Kind::i16;
    case FARO_KIND_I32:
    case FARO_KIND_U16: return Kind::i32;
    case FARO_KIND_I64:
    case FARO_KIND_U32:
    case FARO_KIND_U64: return Kind::i64;
    case FARO_KIND_F32: return Kind::f32;
    case FARO_KIND_F64: return Kind::f64;
    case FARO_KIND_CHAR16: return Kind::char16;
    default: return Kind::null;
  }
}

Kind kind_for(const faro_type& type) {
  switch (type.kind) {
    case FARO_KIND_STRING: return Kind::string;
    case FARO_KIND_BYTES: return Kind::numbers;
    case FARO_KIND_ENUM: return Kind::constant;
    case FARO_KIND_TUPLE: return type.field_count == 0 ? Kind::null : Kind::tuple;
    case FARO_KIND_RECORD: return Kind::object;
    case FARO_KIND_MAP: return Kind::map;
    case FARO_KIND_ARRAY:
    case FARO_KIND_LIST:
      if (type.element->kind == FARO_KIND_STRING) return Kind::array;
      return is_number(number_for(*type.element)) ? Kind::numbers : Kind::list;
    default: return number_for(type);
  }
}

const faro_type& behind_stand_ins(const faro_type& type) {
  const faro_type* plain = &type;
  while (plain->kind == FARO_KIND_STAND_IN) plain = plain->element;
  return *plain;
}

bool can_be_null(const faro_type& type) { return kind_for(behind_stand_ins(type)) == Kind::null; }

}  // namespace

const Shape& Mapping::shape_of(const faro_type& type) {
  const auto [entry, added] = shapes_.try_emplace(&type);
  if (!added) return *entry->second;
  Shape& shape = *(entry->second = std::make_unique<Shape>(Shape{&type}));
  if (type.kind < FARO_KIND_NULL || type.kind > FARO_KIND_STAND_IN) {
    refuse_unsupported("it does not know types of kind " + std::to_string(type.kind));
  }
  shape.kind = kind_for(type);
  if (type.element != nullptr) shape.element = &shape_of(*type.element);

  if (shape.kind == Kind::object) {
    fill_record(shape);
  } else if (shape.kind == Kind::tuple) {
    if (type.field_count > kMaxTuple) {
      refuse_unsupported("a JVM has no tuple of " + std::to_string(type.field_count) +
                         " elements; use a record, or at most 22");
    }
    for (const faro_field* field : fields_of(type)) {
      shape.members.push_back({&shape_of(*field->type), field->offset});
    }
  } else if (shape.kind == Kind::constant) {
    shape.jvm_class = &classes_.enumeration(name_of(type));
    named_.push_back(&shape);
  } else if (shape.kind == Kind::array) {
    shape.jvm_class = &classes_.named(kStringArray);
  } else if (type.kind == FARO_KIND_OPTIONAL) {
    shape.wraps = can_be_null(*type.element);
  }
  return shape;
}

const Class& Mapping::class_for(const faro_type& record) {
  Definition definition{.name = std::string(name_of(record)), .uid = record.serial_version_uid};
  if ((record.flags & FARO_TYPE_HAS_UID) == 0) definition.flags |= without_uid_;
  if (record.parent != nullptr) definition.parent = &class_for(*record.parent);
  const std::size_t inherited = record.parent != nullptr ? record.parent->field_count : 0;
  for (const faro_field* field : fields_of(record).subspan(inherited)) {
    definition.fields.push_back({field->name, signature_of(*field->type)});
  }
  sort_fields(definition.fields);
  return classes_.intern(std::move(definition));
}

void Mapping::fill_record(Shape& shape) {
  const faro_type& type = *shape.type;
  shape.jvm_class = &class_for(type);
  named_.push_back(&shape);
  if (type.parent != nullptr) shape_of(*type.parent);
  for (const Slot& slot : shape.jvm_class->slots) {
    // A class may reuse the name of an inherited field, so the search starts at its own.
    std::size_t index = slot.owner->slots.size() - slot.owner->fields.size();
    while (type.fields[index]->name != slot.field->name) ++index;
    shape.members.push_back({&shape_of(*type.fields[index]->type), type.fields[index]->offset});
  }
}

std::vector<Member> parts_of(const Shape& shape, std::int32_t layout) {
  if (layout == FARO_LAYOUT_KEY_VALUE) return shape.members;
  if (layout != FARO_LAYOUT_OBJECTS) refuse_unsupported("it does not know this layout");
  return {{&shape, 0}};
}

std::string signature_of(const faro_type& declared) {
  const faro_type* type = &behind_stand_ins(declared);
  const bool optional = type->kind == FARO_KIND_OPTIONAL;
  if (optional && can_be_null(*type->element)) return signature_of(tuple_class(1));
  if (optional) type = &behind_stand_ins(*type->element);

  switch (const Kind kind = kind_for(*type)) {
    case Kind::null: return std::string(kObjectSignature);
    case Kind::string: return signature_of(kString);
    case Kind::array: return signature_of(kStringArray);
    case Kind::list: return signature_of(kArrayList);
    case Kind::map: return signature_of(kHashMap);
    case Kind::tuple: return signature_of(tuple_class(type->field_count));
    case Kind::constant:
    case Kind::object: return signature_of(name_of(*type));
    case Kind::numbers:
      return {'[',
              type->kind == FARO_KIND_BYTES ? 'B' : primitive(number_for(*type->element)).code};
    default:
      return optional ? signature_of(primitive(kind).box) : std::string(1, primitive(kind).code);
  }
}

}  // namespace faro::jvm
