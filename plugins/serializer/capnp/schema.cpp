#include <fmt/core.h>

#include <array>
#include <set>
#include <string_view>
#include <unordered_map>

#include "faro/base/text.h"
#include "plan.h"

namespace faro::capn {
namespace {

/// By kind, up to FARO_KIND_DYNAMIC.
constexpr std::array<std::string_view, 16> kBuiltIn{
    "Void",   "Bool",   "Int8",    "Int16",   "Int32",  "Int64", "UInt8", "UInt16",
    "UInt32", "UInt64", "Float32", "Float64", "UInt16", "Text",  "Data",  "Data"};

constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char upper(char c) { return is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr char lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

/// A schema's names are camelCase, of ASCII letters and digits. DARK_RED becomes darkRed.
std::string camel_case(std::string_view name) {
  const bool shouts = name.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  std::string camel;
  bool starts_word = false;
  for (const char c : name) {
    const bool legal = is_lower(c) || is_upper(c) || is_digit(c);
    if (legal && (camel.empty() || (shouts && !starts_word))) {
      camel += lower(c);
    } else if (legal) {
      camel += starts_word ? upper(c) : c;
    }
    starts_word = !legal;
  }
  return camel.empty() || is_digit(camel[0]) ? "x" + camel : camel;
}

/// The names that are in use in one scope.
class Scope {
 public:
  std::string add(const std::string& wanted) {
    std::string name = wanted;
    for (std::size_t& tries = tries_[wanted]; !names_.insert(name).second;) {
      name = wanted + std::to_string(++tries + 1);
    }
    return name;
  }

 private:
  std::set<std::string> names_;
  std::unordered_map<std::string, std::size_t> tries_;
};

std::string wanted_type_name(const Shape& shape) {
  if (shape.box) return "Box";
  if (shape.type->kind == FARO_KIND_TUPLE) return shape.fields.size() == 2 ? "Pair" : "Tuple";
  const std::string_view jvm_class = shape.type->name;
  std::string name = camel_case(jvm_class.substr(jvm_class.rfind('.') + 1));
  name[0] = upper(name[0]);
  return name;
}

std::string wanted_field_name(const Shape& shape, std::size_t index) {
  if (shape.box) return "value";
  if (shape.type->kind == FARO_KIND_RECORD) return camel_case(shape.type->fields[index]->name);
  if (shape.fields.size() == 2) return index == 0 ? "first" : "second";
  return fmt::format("item{}", index);
}

class SchemaWriter {
 public:
  explicit SchemaWriter(const Shape& root) {
    for (const std::string_view name : kBuiltIn) scope_.add(std::string(name));
    for (const char* name : {"List", "AnyPointer", "AnyStruct", "AnyList", "Capability"}) {
      scope_.add(name);
    }
    names_[key_of(root)] = scope_.add("Record");
    declared_.push_back(&root);
    // Declaring a struct adds the types of its fields.
    for (std::size_t i = 0; i < declared_.size(); ++i) declare(*declared_[i]);
  }

  const std::string& text() const { return text_; }

 private:
  using Key = std::pair<const faro_type*, bool>;
  static Key key_of(const Shape& shape) { return {shape.type, shape.box}; }

  std::string name_of(const Shape& shape) {
    if (shape.form == Form::optional) return name_of(*shape.element);
    if (shape.form == Form::list) return "List(" + name_of(*shape.element) + ")";
    if (shape.form != Form::structure && shape.form != Form::constant) {
      return std::string(kBuiltIn[static_cast<std::size_t>(shape.type->kind)]);
    }
    std::string& name = names_[key_of(shape)];
    if (name.empty()) {
      name = scope_.add(wanted_type_name(shape));
      declared_.push_back(&shape);
    }
    return name;
  }

  void declare(const Shape& shape) {
    const bool is_enum = shape.form == Form::constant;
    text_ += fmt::format("\n{} {} {{", is_enum ? "enum" : "struct", name_of(shape));
    if (!shape.box && shape.type->kind != FARO_KIND_TUPLE) {
      text_ += "  # " + quote_if_needed(shape.type->name);
    }
    text_ += '\n';
    Scope members;
    for (std::size_t i = 0; i < shape.ordinals.size(); ++i) {
      text_ += fmt::format("  {} @{};\n", members.add(camel_case(shape.type->fields[i]->name)), i);
    }
    for (std::size_t i = 0; i < shape.fields.size(); ++i) {
      const Shape& field = *shape.fields[i].shape;
      text_ += fmt::format("  {} @{} :{};{}\n", members.add(wanted_field_name(shape, i)), i,
                           name_of(field), field.form == Form::optional ? "  # Optional." : "");
    }
    if (shape.filled) {
      text_ += fmt::format("  {} @{} :Bool;\n", members.add("unused"), shape.fields.size());
    }
    text_ += "}\n";
  }

  Scope scope_;
  std::map<Key, std::string> names_;
  std::vector<const Shape*> declared_;
  std::string text_;
};

/// FNV-1a, with the top bit that every id has. The same declarations always get the same id.
std::uint64_t file_id(std::string_view declarations) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : declarations) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash | std::uint64_t{1} << 63;
}

}  // namespace

std::string Plan::schema() const {
  const SchemaWriter writer(root());
  return fmt::format("# Each message is one Record.\n@{:#x};\n{}", file_id(writer.text()),
                     writer.text());
}

}  // namespace faro::capn
