#include "plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "faro/base/error.h"

namespace faro::capn {
namespace {

bool converts(const faro_type& type) {
  return type.kind == FARO_KIND_MAP || type.kind == FARO_KIND_STAND_IN;
}

Form form_of(std::int32_t kind) {
  switch (kind) {
    case FARO_KIND_NULL: return Form::nothing;
    case FARO_KIND_BOOL: return Form::boolean;
    case FARO_KIND_ENUM: return Form::constant;
    case FARO_KIND_STRING: return Form::text;
    case FARO_KIND_BYTES:
    case FARO_KIND_DYNAMIC: return Form::data;
    case FARO_KIND_TUPLE:
    case FARO_KIND_RECORD: return Form::structure;
    case FARO_KIND_ARRAY:
    case FARO_KIND_LIST: return Form::list;
    case FARO_KIND_OPTIONAL: return Form::optional;
    default:
      if (kind >= FARO_KIND_I8 && kind <= FARO_KIND_CHAR16) return Form::number;
      throw Error(ErrorCode::unsupported, fmt::format("it knows no type of kind {}", kind));
  }
}

/// The shape of a type, as far as it does not depend on the types inside it.
Shape outline(const faro_type& type) {
  Shape shape{.type = &type};
  for (; converts(*shape.type); shape.type = shape.type->element) {
    if (shape.conversions.size() == kMaxDepth) {
      throw Error(ErrorCode::unsupported, "a type stands for itself");
    }
    shape.conversions.push_back(shape.type);
  }
  shape.form = form_of(shape.type->kind);
  if (shape.form == Form::boolean) shape.bits = 1;
  if (shape.form == Form::number) shape.bits = 8 * shape.type->size;
  if (shape.form == Form::constant) shape.bits = 16;
  return shape;
}

/// A list of structs has no null, one of Void has no size, and List(List(...)) must end.
bool needs_box_in_list(const faro_type& element) {
  Shape inner = outline(element);
  if (inner.form == Form::nothing || inner.form == Form::optional) return true;
  for (std::size_t depth = 0; inner.form == Form::list; ++depth) {
    if (depth == kMaxDepth) return true;
    inner = outline(*inner.type->element);
  }
  return false;
}

bool needs_box_in_optional(const faro_type& element) {
  const Shape inner = outline(element);
  return !inner.is_pointer() || inner.form == Form::optional;
}

std::uint16_t narrow(std::size_t count) {
  if (count > std::numeric_limits<std::uint16_t>::max()) {
    throw Error(ErrorCode::unsupported, "a type has more than 65535 fields or constants");
  }
  return static_cast<std::uint16_t>(count);
}

/// Places fields as the schema compiler does: each in the smallest gap that holds it. What a field
/// leaves of a gap or of a new word are gaps of its own size, twice that, and so on.
class DataSection {
 public:
  /// Returns the field's first bit.
  std::size_t place(std::size_t bits) {
    std::size_t start = 64 * words_;
    std::size_t size = 64;
    if (const auto gap = gaps_.lower_bound(bits); gap != gaps_.end()) {
      size = gap->first;
      start = gap->second;
      gaps_.erase(gap);
    } else {
      ++words_;
    }
    for (; bits < size; bits *= 2) gaps_[bits] = start + bits;
    return start;
  }

  std::size_t words() const { return words_; }

 private:
  std::map<std::size_t, std::size_t> gaps_;  // From size to start.
  std::size_t words_ = 0;
};

void fill_enum(Shape& shape) {
  const faro_type& type = *shape.type;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * type.size);
  for (std::uint16_t i = 0; i < narrow(type.field_count); ++i) {
    shape.ordinals.emplace_back(static_cast<std::uint64_t>(type.fields[i]->value) & mask, i);
  }
  std::sort(shape.ordinals.begin(), shape.ordinals.end());
}

}  // namespace

Plan::Plan(const faro_plan_request& request)
    : root_(&shape_of(*request.type, outline(*request.type).form != Form::structure)),
      stride_(request.type->size) {
  // Filling a shape adds those of the types inside it.
  for (std::size_t i = 0; i < shapes_.size(); ++i) fill(shapes_[i]);
}

const Shape& Plan::shape_of(const faro_type& type, bool box) {
  const Shape*& known = known_[{&type, box}];
  if (known == nullptr) {
    known = &shapes_.emplace_back(box ? Shape{.form = Form::structure, .type = &type, .box = true}
                                      : outline(type));
  }
  return *known;
}

void Plan::fill(Shape& shape) {
  const faro_type* element = shape.type->element;
  if (shape.form == Form::constant) {
    fill_enum(shape);
  } else if (shape.form == Form::structure) {
    fill_struct(shape);
  } else if (shape.form == Form::list) {
    shape.element = &shape_of(*element, needs_box_in_list(*element));
  } else if (shape.form == Form::optional) {
    shape.element = &shape_of(*element, needs_box_in_optional(*element));
  }
}

void Plan::fill_struct(Shape& shape) {
  const faro_type& type = *shape.type;
  if (shape.box) {
    shape.fields.push_back({&shape_of(type, false), 0});
  } else {
    for (std::size_t i = 0; i < narrow(type.field_count); ++i) {
      shape.fields.push_back({&shape_of(*type.fields[i]->type, false), type.fields[i]->offset});
    }
  }
  DataSection data;
  for (Field& field : shape.fields) {
    if (field.shape->is_pointer()) field.slot = shape.pointers++;
    if (field.shape->bits > 0) field.slot = data.place(field.shape->bits);
  }
  shape.filled = data.words() == 0 && shape.pointers == 0;
  shape.data_words = shape.filled ? 1 : narrow(data.words());
}

}  // namespace faro::capn
