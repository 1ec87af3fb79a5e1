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
  parts,      ///< By code that writes its KnownFields, in their order.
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
  bool is_final = false;  ///< Stated where no KnownFields or description says it.
  /// The style does not hold if a user registers the class, which comes before Spark sets it.
  bool lost_if_registered = false;
};

/// How a field is written.
enum class Coding : std::uint8_t {
  usual,
  positive,  ///< A number whose varint has no zigzag.
  fixed,     ///< A number that is never a varint.
  bare,      ///< A string or a byte array with neither tag nor marker.
};

/// What faro knows of a class of Style::fields or Style::parts without being told.
struct KnownFields {
  std::string_view name;
  bool is_final;
  /// Such as "size I, values [D". In Style::parts, a third word may name a Coding.
  std::string_view fields;
};

/// In the order in which Spark registers them. A user's classes come after the first kBeforeUsers.
std::span<const Builtin> registered_builtins();
inline constexpr std::size_t kBeforeUsers = 44;

/// Registered or not. Null if there is none.
const Builtin* find_builtin(std::string_view name);
const KnownFields* find_fields(std::string_view name);

}  // namespace faro::kryo
