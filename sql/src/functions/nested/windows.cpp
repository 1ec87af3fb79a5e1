// The functions that need a window.

#include <fmt/core.h>

#include "functions/casts.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

std::string_view null_clause(const Call& call) {
  return call.ignore_nulls.value_or(false) ? " IGNORE NULLS" : "";
}

Term neighbour(Call& call) {
  if (!call.arguments[1].constant) refuse_argument(call, 1, "a constant");
  if (call.arguments[0].type.kind == Kind::null)
    call.arguments[0] = coerce(call.arguments[0], call.arguments[2].type);
  const DataType type = call.arguments[0].type;
  const std::optional<Term> otherwise = implicit_cast(call.arguments[2], type);
  if (!otherwise) refuse_argument(call, 2, "a value of the type " + type.text());
  call.arguments[2] = *otherwise;
  // The row itself is its own neighbour, null or not.
  return fill(
      fmt::format("$f($0, $1, $2{})$w", call.arguments[1].literal == "0" ? "" : null_clause(call)),
      call, type);
}

Term nth_in_frame(Call& call) {
  if (integer_of(call.arguments[1]) < 1) refuse_argument(call, 1, "a positive number");
  return fill(fmt::format("nth_value($0, $1{})$w", null_clause(call)), call,
              call.arguments[0].type);
}

Term tile_number(Call& call) {
  if (integer_of(call.arguments[0]) < 1) refuse_argument(call, 0, "at least one bucket");
  return fill_as("ntile($0)$w", call, Kind::int32);
}

constexpr Function kWindowRows[]{
    {"row_number", "", "int", "row_number()$w"},
    {"rank", "any...", "int", "rank()$w", nullptr, "RANK()"},
    {"dense_rank", "any...", "int", "dense_rank()$w", nullptr, "DENSE_RANK()"},
    {"percent_rank", "any...", "double", "percent_rank()$w", nullptr, "PERCENT_RANK()"},
    {"cume_dist", "", "double", "cume_dist()$w"},
    {.names = "ntile", .parameters = "int~!=1", .build = tile_number},
    {.names = "lag lead",
     .parameters = "any int=1 any=null",
     .build = neighbour,
     .clauses = kTakesIgnoreNulls},
    {.names = "nth_value",
     .parameters = "any integral!",
     .build = nth_in_frame,
     .clauses = kTakesIgnoreNulls},
};

}  // namespace

extern const Group kWindows{"Windows", Role::window, kWindowRows};

}  // namespace faro::sql::dialect
