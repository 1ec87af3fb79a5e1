#include "functions/scalar/conversions.h"

#include <fmt/core.h>

#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/native.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

Term evaluated_once(std::string_view pattern, const Call& call, const DataType& type) {
  Term term = fill(pattern, call, type);
  term.once = true;
  return term;
}

constexpr Function kConversionRows[]{
    {"boolean tinyint smallint int bigint float double decimal string binary date timestamp",
     "any",
     {},
     {},
     [](Call& call) { return coerce(call.arguments[0], DataType::parse(call.name)); },
     "$0"},
    {"typeof",
     "any",
     {},
     {},
     [](Call& call) {
       return Term{string_literal(catalog_text(call.arguments[0].type)).sql, Kind::string};
     }},
    {"uuid",
     "",
     {},
     {},
     [](Call& call) { return evaluated_once("CAST(uuid() AS VARCHAR)", call, Kind::string); }},
    {"raise_error", "string", "void", "CAST(faro_raise($0) AS \"NULL\")"},
    {"assert_true", "boolean string", "void",
     "CAST(CASE WHEN $0 THEN NULL ELSE faro_raise($1) END AS \"NULL\")"},
    {"assert_true",
     "boolean",
     {},
     {},
     [](Call& call) {
       const Term message = string_literal("'" + call.arguments[0].name + "' is not true!");
       return translate_call({call.name, {call.arguments[0], message}});
     }},
};

constexpr Native kConversionNativeRows[]{
    {"raise", "string", "boolean",
     [](NativeRow& row) {
       row.fail("[USER_RAISED_EXCEPTION] " +
                (row.is_null(0) ? "null" : quote_if_needed(row.text(0))));
     },
     kSeesNulls | kVolatile},
};

}  // namespace

std::string catalog_text(const DataType& type) {
  if (!is_nested(type)) return to_lower(type.text());
  std::vector<std::string> parts;
  parts.reserve(type.children.size());
  for (const Field& child : type.children)
    parts.push_back((type.kind == Kind::record ? child.name + ":" : "") + catalog_text(child.type));
  return fmt::format("{}<{}>",
                     type.kind == Kind::array ? "array"
                     : type.kind == Kind::map ? "map"
                                              : "struct",
                     join(parts, ","));
}

extern const Group kConversions{"Conversions and others", Role::scalar, kConversionRows};
extern const Natives kConversionNatives{kConversionNativeRows};

}  // namespace faro::sql::dialect
