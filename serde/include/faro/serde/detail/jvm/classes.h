#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "faro/serde/detail/jvm/kind.h"

#pragma GCC visibility push(default)

namespace faro::jvm {

inline constexpr std::string_view kString = "java.lang.String";
inline constexpr std::string_view kArrayList = "java.util.ArrayList";
inline constexpr std::string_view kHashMap = "java.util.HashMap";
inline constexpr std::string_view kObjectSignature = "Ljava/lang/Object;";

struct Field {
  std::string name;
  std::string signature;
};

/// What defines a class: see FARO_VALUE_DEFINITION.
struct Definition {
  std::string name;
  std::uint8_t flags = FARO_CLASS_SERIALIZABLE;
  std::int64_t uid = 0;
  const struct Class* parent = nullptr;
  std::vector<Field> fields;
};

/// One child of an object.
struct Slot {
  const Class* owner;
  const Field* field;  ///< Null for Kind::data.
  Kind kind;           ///< A number, Kind::data, or Kind::null for any value.
};

/// A definition, with what follows from it.
struct Class : Definition {
  std::vector<Slot> slots;
  /// The slots that are fields, by name. Of two with one name, the subclass's comes first.
  std::vector<std::uint32_t> by_name;
  /// Their names in that order, so that one comparison tells whether two classes agree.
  std::string field_names;
  /// For a Scala tuple, the slot of each element. Otherwise empty.
  std::vector<std::uint32_t> elements;
};

/// Keeps one Class for each definition. Classes stay in place until `trim`.
class ClassPool {
 public:
  /// The parent is from this pool. Throws bad_data for a definition that no JVM could have.
  const Class& intern(Definition definition);
  /// The class of an array or a collection, of which only the name matters.
  const Class& named(std::string_view name);
  const Class& enumeration(std::string_view name);
  /// Frees the classes if they take much memory, and says whether it did.
  bool trim();
  /// About the memory that they take.
  std::size_t weight() const { return bytes_; }

 private:
  std::unordered_map<std::string, std::unique_ptr<Class>> classes_;
  std::size_t bytes_ = 0;
};

/// Whether a Kind::object can be of this class.
bool has_objects(const Class& type);
/// Puts fields in the order of the Java object stream protocol: primitives first, then by name.
void sort_fields(std::vector<Field>& fields);
/// From "java.lang.String" to "Ljava/lang/String;", and back. An array keeps its brackets.
std::string signature_of(std::string_view class_name);
std::string class_of(std::string_view signature);
std::string tuple_class(std::size_t size);
/// A final `*` in the pattern stands for any ending.
inline bool class_matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

}  // namespace faro::jvm

#pragma GCC visibility pop
