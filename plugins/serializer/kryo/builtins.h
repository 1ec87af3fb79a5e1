#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

/// The classes that Spark 4.1.2 sets Kryo up for.
namespace faro::kryo {

/// How Spark writes a class's objects, where the name does not say.
enum class Style : std::uint8_t {
  by_name,    ///< A number, a string, an array or a tuple.
  fields,     ///< Field by field, so a registrator can describe it.
  custom,     ///< By code that faro has no counterpart for.
  singleton,  ///< As nothing at all.
  java_list,
  java_map,
  scala_list,
  scala_map,
};

struct Builtin {
  std::string_view name;
  Style style = Style::by_name;
  bool is_final = false;  ///< Stated for a collection and a singleton.
  /// The style does not hold if a user registers the class, which comes before Spark sets it.
  bool lost_if_registered = false;
};

/// What faro knows of a class of Style::fields without being told.
struct KnownFields {
  std::string_view name;
  bool is_final;
  std::string_view fields;  ///< Such as "size I, values [D".
};

/// In the order in which Spark registers them. A user's classes come after the first kBeforeUsers.
std::span<const Builtin> registered_builtins();
inline constexpr std::size_t kBeforeUsers = 44;

/// Registered or not. Null if there is none.
const Builtin* find_builtin(std::string_view name);
const KnownFields* find_fields(std::string_view name);

}  // namespace faro::kryo
