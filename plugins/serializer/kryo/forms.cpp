#include "forms.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"

namespace faro::kryo {
namespace {

constexpr std::size_t kMaxDimensions = 255;
/// A stream can name any number of classes.
constexpr std::size_t kMaxFormBytes = 32 * kMiB;

std::string not_described(std::string_view name) {
  return fmt::format(
      "faro was not told about the class {}, and Kryo does not describe it; describe it in a "
      "registrator and name that in {}",
      quote_if_needed(name), kRegistrator.key);
}

/// In the order of Coding.
constexpr std::string_view kCodings[] = {
    "usual",    "positive",  "fixed",    "bare",       "text",         "sized",
    "untagged", "tag",       "wrapped",  "clock",      "offset",       "manifest",
    "gaps",     "java_list", "java_map", "scala_list", "counted_list", "counted_map"};
static_assert(std::size(kCodings) == static_cast<std::size_t>(Coding::counted_map) + 1);

struct KnownField : Field {
  Coding coding = Coding::usual;
};

std::vector<KnownField> parse_fields(std::string_view fields) {
  std::vector<KnownField> parsed;
  for (const std::string& text : split_list(fields)) {
    const std::vector<std::string> words = split_list(text, ' ');
    KnownField field{{words[0], std::string(kObjectSignature)}};
    for (const std::string& word : std::span(words).subspan(1)) {
      if (const auto* found = std::ranges::find(kCodings, word); found != std::end(kCodings)) {
        field.coding = static_cast<Coding>(found - kCodings);
      } else {
        field.signature =
            word == "String" || word == "Class" ? signature_of("java.lang." + word) : word;
      }
    }
    parsed.push_back(std::move(field));
  }
  return parsed;
}

/// Of the content of a collection that is a part of an object. Null for other codings.
const Form* inner_form(Coding coding) {
  static const Form kJavaList{.name = "list", .kind = Kind::list, .style = Style::java_list};
  static const Form kJavaMap{.name = "map", .kind = Kind::map, .style = Style::java_map};
  static const Form kScalaList{.name = "list", .kind = Kind::list, .style = Style::scala_list};
  static const Form kScalaMap{.name = "map", .kind = Kind::map, .style = Style::scala_map};
  switch (coding) {
    case Coding::java_list: return &kJavaList;
    case Coding::java_map: return &kJavaMap;
    case Coding::scala_list:
    case Coding::counted_list: return &kScalaList;
    case Coding::counted_map: return &kScalaMap;
    default: return nullptr;
  }
}

}  // namespace

void refuse_id(std::uint32_t id, std::string_view name, const std::string& message) {
  throw Misread(ErrorCode::unsupported, message,
                fmt::format("faro can read no class with the id {}{}{}", id,
                            name.empty() ? "" : ", which here is ", name),
                true);
}

const Form& Forms::of(const Node& node) {
  if (node.type != nullptr && node.kind != Kind::class_object) return named(node.type->name);
  const std::size_t variant =
      node.kind == Kind::tuple ? node.size : static_cast<std::size_t>(node.element);
  if (node.kind == Kind::tuple && (variant == 0 || variant > kMaxTuple)) {
    refuse("a JVM has no " + tuple_class(variant));
  }
  const Form*& form = by_kind_[static_cast<std::size_t>(node.kind)][variant];
  if (form == nullptr) form = &named(class_name(node));
  return *form;
}

const Form& Forms::find(std::uint32_t id) {
  const std::string_view name = setup_.name_of(id);
  if (name.empty()) {
    refuse_id(id, {},
              fmt::format("no class has the id {}; set {} and {} as the writer had them", id,
                          kClassesToRegister.key, kRegistrator.key));
  }
  return find(name);
}

const Class& Forms::class_named(const Form& form, bool is_primitive) {
  if (form.name.starts_with('[')) return *form.type;
  std::string name = form.name;
  if (is_primitive && is_number(form.kind)) name = primitive(form.kind).name;
  if (is_primitive && name == "java.lang.Void") name = "void";
  return pool_.intern({name, FARO_CLASS_SERIALIZABLE | FARO_CLASS_NO_UID});
}

const Form& Forms::find_numbered(std::uint32_t id) {
  const Form& form = find(id);
  if (form.kind == Kind::null && !setup_.registered_by_user(form.name) && id >= kBeforeUsers) {
    // The id is more reliable than the name here, since a user's class can take one of these ids.
    refuse_id(id, form.name,
              fmt::format("cannot read the class with the id {}; if the writer registered classes, "
                          "set {} and {} as "
                          "it had them; otherwise {}",
                          id, kClassesToRegister.key, kRegistrator.key, form.obstacle));
  }
  if (id < by_id_.size()) by_id_[id] = &form.usable();
  return form.usable();
}

// It recurses over the types of fields and the dimensions of an array, which are few.
const Form& Forms::find(std::string_view name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return *found->second;
  bytes_ += sizeof(Form) + name.size();
  if (bytes_ > kMaxFormBytes) {
    refuse_unsupported("its classes take more than " + format_size(kMaxFormBytes));
  }
  auto made = std::make_unique<Form>(Form{std::string(name), setup_.id_of(name)});
  Form& form = *made;
  by_name_.emplace(form.name, std::move(made));
  fill(form);
  if (form.kind == Kind::object) find_fields_of(form);
  return form;
}

void Forms::fill(Form& form) {
  if (form.name.starts_with('[')) {
    fill_array(form);
    return;
  }
  for (std::uint8_t kind = FARO_VALUE_BOOL; kind <= FARO_VALUE_STRING; ++kind) {
    if (form.name != class_name({.kind = Kind{kind}})) continue;
    form.kind = Kind{kind};
    form.is_final = true;
    return;
  }
  if (form.name == class_name({.kind = Kind::class_object})) {
    form.kind = Kind::class_object;
    form.is_final = true;
    return;
  }
  if (fill_tuple(form)) return;

  const Builtin* builtin = find_builtin(form.name);
  const KnownClass* parts = find_parts(form.name);
  const bool by_user = setup_.registered_by_user(form.name);
  const bool lost =
      by_user && (parts != nullptr ? parts->lost_if_registered
                                   : builtin != nullptr && builtin->lost_if_registered);
  form.style = parts != nullptr     ? Style::parts
               : builtin != nullptr ? builtin->style
                                    : Style::fields;
  form.is_final = parts != nullptr ? parts->is_final : builtin != nullptr && builtin->is_final;
  if (lost) form.style = form.name.ends_with('$') ? Style::singleton : Style::fields;

  if (form.style == Style::fields) {
    fill_plain(form);
  } else if (parts != nullptr) {
    fill_parts(form, *parts);
  } else if (form.style == Style::custom) {
    form.obstacle = fmt::format("faro does not know how Kryo writes a {}; use the java serializer",
                                quote_if_needed(form.name));
  } else if (form.style == Style::singleton && !lost) {
    fill_object(form, "");
  } else if (builtin != nullptr) {
    fill_collection(form, *builtin);
  }
}

// A class that has no serializer of its own.
void Forms::fill_plain(Form& form) {
  if (const Shape* description = setup_.description(form.name)) {
    fill_described(form, *description);
  } else if (const KnownClass* known = find_fields(form.name)) {
    form.is_final = known->is_final;
    fill_object(form, known->fields);
  } else if (const KnownClass* enumeration = find_enum(form.name)) {
    form.kind = Kind::constant;
    form.is_final = true;
    form.type = &pool_.enumeration(form.name);
    form.constants = split_list(enumeration->fields);
  } else if (form.name.ends_with('$') && !form.name.starts_with("scala.collection.")) {
    // A Scala object is written as nothing, unless it is a collection.
    fill_object(form, "");
  } else {
    form.obstacle = not_described(form.name);
  }
}

void Forms::fill_array(Form& form) {
  const std::string_view inner = std::string_view(form.name).substr(1);
  if (form.name.find_first_not_of('[') > kMaxDimensions) {
    refuse("the class " + quote(form.name) + " has a malformed name");
  }
  form.type = &pool_.named(form.name);
  if (inner.size() == 1) {
    form.kind = Kind::numbers;
    form.numbers = {number_of(inner[0])};
    form.is_final = true;
    return;
  }
  form.kind = Kind::array;
  const Form& element = find(class_of(inner));
  form.is_final = element.is_final;
  // To a JVM an array's own class is final, whatever it holds.
  form.children = {element.is_final || inner[0] == '[' ? &element : nullptr};
  if (element.kind == Kind::null) {
    form.kind = Kind::null;
    form.obstacle = element.obstacle;
  }
}

bool Forms::fill_tuple(Form& form) {
  if (!form.name.starts_with("scala.Tuple")) return false;
  for (std::size_t size = 1; size <= kMaxTuple; ++size) {
    if (form.name != tuple_class(size)) continue;
    form.kind = Kind::tuple;
    form.is_final = size > 2;
    form.children.resize(size);
    return true;
  }

  // A specialized one, such as scala.Tuple2$mcID$sp.
  constexpr std::size_t kCodesAt = std::string_view("scala.Tuple2$mc").size();
  const std::size_t size = form.name.starts_with("scala.Tuple1$mc")   ? 1
                           : form.name.starts_with("scala.Tuple2$mc") ? 2
                                                                      : 0;
  if (size == 0 || form.name.size() != kCodesAt + size + 3 || !form.name.ends_with("$sp")) {
    return false;
  }
  std::string fields;
  for (std::size_t i = 0; i < size; ++i) {
    const char code = form.name[kCodesAt + i];
    if (number_of(code) == Kind::null) return false;
    form.numbers.push_back(number_of(code));
    fields += fmt::format("_{0} {1}, _{0}$mc{2}$sp {2},", i + 1, kObjectSignature, code);
  }
  form.is_final = true;
  form.kind = Kind::tuple;
  if (find_builtin(form.name) == nullptr) fill_object(form, fields);
  return true;
}

void Forms::fill_collection(Form& form, const Builtin& builtin) {
  const bool list = builtin.style == Style::java_list || builtin.style == Style::scala_list;
  form.kind = list ? Kind::list : Kind::map;
  if (form.name != kArrayList && form.name != kHashMap) form.type = &pool_.named(form.name);
}

void Forms::fill_described(Form& form, const Shape& shape) {
  const faro_type& type = *shape.type;
  form.kind = shape.kind;
  form.type = shape.jvm_class;
  form.is_record = shape.kind == Kind::object;
  form.is_final = shape.kind == Kind::constant || (type.flags & FARO_TYPE_FINAL) != 0;
  if (shape.kind != Kind::constant) return;
  for (std::size_t i = 0; i < type.field_count; ++i) {
    form.constants.emplace_back(type.fields[i]->name);
  }
}

void Forms::fill_object(Form& form, std::string_view fields) {
  Definition definition{form.name, FARO_CLASS_SERIALIZABLE | FARO_CLASS_NO_UID};
  for (const KnownField& field : parse_fields(fields))
    definition.fields.push_back({field.name, field.signature});
  sort_fields(definition.fields);
  form.kind = Kind::object;
  form.type = &pool_.intern(std::move(definition));
}

void Forms::fill_parts(Form& form, const KnownClass& known) {
  fill_object(form, known.fields);
  const Class& type = *form.type;
  for (const KnownField& field : parse_fields(known.fields)) {
    const auto place = std::ranges::find_if(type.by_name, [&](std::uint32_t slot) {
      return type.slots[slot].field->name == field.name;
    });
    if (field.name == "size") form.size_part = form.parts.size();
    form.parts.push_back({static_cast<std::uint32_t>(place - type.by_name.begin()), field.coding});
  }
}

void Forms::find_fields_of(Form& form) {
  while (form.parts.size() < form.type->by_name.size()) {
    form.parts.push_back({static_cast<std::uint32_t>(form.parts.size())});
  }
  for (const Form::Part& part : form.parts) {
    const Slot& slot = form.type->slots[form.type->by_name[part.rank]];
    const Form* declared = is_number(slot.kind) ? nullptr : &find(class_of(slot.field->signature));
    form.children.push_back(declared != nullptr && declared->is_final ? declared
                                                                      : inner_form(part.coding));
  }
}

}  // namespace faro::kryo
