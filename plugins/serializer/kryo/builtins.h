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
  parts,      ///< By code that writes the fields that find_parts gives, in their order.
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
  bool is_final = false;  ///< Stated where no KnownClass or description says it.
  /// The style does not hold if a user registers the class, which comes before Spark sets it.
  bool lost_if_registered = false;
};

/// In the order in which Spark registers them. A user's classes come after the first kBeforeUsers.
std::span<const Builtin> registered_builtins();
inline constexpr std::size_t kBeforeUsers = 44;

/// Registered or not. Null if there is none.
const Builtin* find_builtin(std::string_view name);

}  // namespace faro::kryo
