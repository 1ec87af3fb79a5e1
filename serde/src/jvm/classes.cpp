#include "faro/serde/detail/jvm/classes.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "faro/base/text.h"
#include "faro/serde/detail/jvm/graph.h"

namespace faro::jvm {
namespace {

constexpr std::size_t kMaxName = 0xffff;
constexpr std::size_t kMaxAncestors = 256;
constexpr std::size_t kMaxPoolBytes = 256 * kMiB;
constexpr std::size_t kKeptPoolBytes = 4 * kMiB;

bool is_signature(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('['), text.size()));
  if (text.size() == 1) return number_of(text[0]) != Kind::null;
  return text.size() > 2 && text.front() == 'L' && text.back() == ';';
}

// An array, an enum and a proxy have nothing but their names.
bool has_sound_flags(const Definition& definition) {
  constexpr int kUnassigned = 0x20;
  const int flags = definition.flags;
  const int special = flags & (FARO_CLASS_ENUM | FARO_CLASS_PROXY);
  if (definition.name[0] == '[')
    return flags == FARO_CLASS_SERIALIZABLE && definition.fields.empty();
  if (special == 0) return (flags & kUnassigned) == 0;
  return (special == FARO_CLASS_ENUM || special == FARO_CLASS_PROXY) &&
         flags == (special | FARO_CLASS_SERIALIZABLE) && definition.fields.empty();
}

void check(const Definition& definition) {
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) refuse("the class " + quote(definition.name) + " has " + fault);
  };
  require(!definition.name.empty() && definition.name.size() <= kMaxName,
          "a name that is empty or too long");
  require(definition.name[0] != '[' || is_signature(definition.name), "a malformed name");
  require(has_sound_flags(definition), "flags that do not go together");
  require(definition.fields.size() <= kMaxName / 2, "too many fields");
  for (const Field& field : definition.fields) {
    require(field.name.size() <= kMaxName && is_signature(field.signature), "a malformed field");
  }
  std::size_t ancestors = 0;
  for (const Class* type = definition.parent; type != nullptr; type = type->parent) ++ancestors;
  require(ancestors <= kMaxAncestors, "more than 256 ancestors");
}

std::string key_of(const Definition& definition) {
  std::string key;
  const auto add = [&](auto number) {
    key.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  const auto add_text = [&](const std::string& text) {
    add(text.size());
    key += text;
  };
  add_text(definition.name);
  add(definition.flags);
  add(definition.uid);
  add(reinterpret_cast<std::uintptr_t>(definition.parent));
  for (const Field& field : definition.fields) {
    add_text(field.name);
    add_text(field.signature);
  }
  return key;
}

void find_slots(Class& type) {
  if ((type.flags & FARO_CLASS_EXTERNAL) == 0) {
    if (type.parent != nullptr) type.slots = type.parent->slots;
    for (const Field& field : type.fields) {
      type.slots.push_back({&type, &field, number_of(field.signature[0])});
    }
  }
  if ((type.flags & (FARO_CLASS_EXTERNAL | FARO_CLASS_WRITES_DATA)) != 0) {
    type.slots.push_back({&type, nullptr, Kind::data});
  }

  for (std::uint32_t i = 0; i < type.slots.size(); ++i) {
    if (type.slots[i].field != nullptr) type.by_name.push_back(i);
  }
  std::sort(type.by_name.begin(), type.by_name.end(), [&](std::uint32_t a, std::uint32_t b) {
    const int order = type.slots[a].field->name.compare(type.slots[b].field->name);
    return order != 0 ? order < 0 : a > b;
  });
  for (const std::uint32_t slot : type.by_name) {
    if (!type.field_names.empty()) type.field_names += ", ";
    type.field_names += type.slots[slot].field->name;
  }
}

// A specialized tuple, such as Tuple2$mcII$sp, leaves `_1` null and has its own `_1$mcI$sp`,
// which comes later by name.
void find_elements(Class& type) {
  if (!type.name.starts_with("scala.Tuple") || type.by_name.size() != type.slots.size()) return;
  std::vector<std::uint32_t> elements;
  while (elements.size() < kMaxTuple) {
    const std::string name = "_" + std::to_string(elements.size() + 1);
    std::optional<std::uint32_t> found;
    for (const std::uint32_t slot : type.by_name) {
      const std::string& field = type.slots[slot].field->name;
      if (field == name || field.starts_with(name + "$mc")) found = slot;
    }
    if (!found) break;
    elements.push_back(*found);
  }
  if (type.name.substr(0, type.name.find("$mc")) == tuple_class(elements.size())) {
    type.elements = std::move(elements);
  }
}

}  // namespace

const Class& ClassPool::intern(Definition definition) {
  std::string key = key_of(definition);
  if (const auto found = classes_.find(key); found != classes_.end()) return *found->second;

  check(definition);
  auto type = std::make_unique<Class>(Class{std::move(definition)});
  find_slots(*type);
  find_elements(*type);
  bytes_ += 2 * (sizeof(Class) + key.size() + type->slots.size() * sizeof(Slot)) +
            type->field_names.size();
  if (bytes_ > kMaxPoolBytes)
    refuse_unsupported("its classes take more than " + format_size(kMaxPoolBytes));
  return *classes_.emplace(std::move(key), std::move(type)).first->second;
}

const Class& ClassPool::named(std::string_view name) { return intern({std::string(name)}); }

const Class& ClassPool::enumeration(std::string_view name) {
  return intern({std::string(name), FARO_CLASS_SERIALIZABLE | FARO_CLASS_ENUM});
}

bool ClassPool::trim() {
  if (bytes_ <= kKeptPoolBytes) return false;
  classes_.clear();
  bytes_ = 0;
  return true;
}

bool has_objects(const Class& type) {
  constexpr int kExternal = FARO_CLASS_EXTERNAL | FARO_CLASS_BLOCK_DATA;
  const int flags = type.flags & (FARO_CLASS_SERIALIZABLE | FARO_CLASS_ENUM | kExternal);
  return (flags == FARO_CLASS_SERIALIZABLE || flags == kExternal) && type.name[0] != '[';
}

void sort_fields(std::vector<Field>& fields) {
  // An insertion sort is small, and a class has few fields.
  const auto before = [](const Field& a, const Field& b) {
    const bool primitive = a.signature.size() == 1;
    return primitive != (b.signature.size() == 1) ? primitive : a.name < b.name;
  };
  for (std::size_t i = 1; i < fields.size(); ++i) {
    for (std::size_t j = i; j > 0 && before(fields[j], fields[j - 1]); --j) {
      std::swap(fields[j], fields[j - 1]);
    }
  }
}

std::string signature_of(std::string_view class_name) {
  std::string signature(class_name);
  std::replace(signature.begin(), signature.end(), '.', '/');
  return class_name.starts_with('[') ? signature : "L" + signature + ";";
}

std::string class_of(std::string_view signature) {
  std::string name(signature.starts_with('L') ? signature.substr(1, signature.size() - 2)
                                              : signature);
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

std::string tuple_class(std::size_t size) { return "scala.Tuple" + std::to_string(size); }

}  // namespace faro::jvm
