#include <fmt/core.h>

#include "faro/base/text.h"
#include "functions/functions.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {

// It knows only STRUCTs, and gives way to the whole one in functions/.
[[gnu::weak]] Term field_of(const Term& term, std::string_view name) {
  for (std::size_t i = 0; term.type.kind == Kind::record && i < term.type.children.size(); ++i) {
    const Field& field = term.type.children[i];
    if (!equal_ignoring_case(field.name, name)) continue;
    return {fmt::format("system.main.struct_extract_at({}, {})", term.sql, i + 1), field.type,
            fmt::format("{}.{}", term.name, name)};
  }
  refuse(fmt::format("{} has no field {}", term.type.text(), quote(name)));
}

}  // namespace faro::sql::dialect
