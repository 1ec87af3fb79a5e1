#include <fmt/core.h>

#include <bit>

#include "functions/casts.h"
#include "functions/native.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

Term bitwise(Call& call) {
  const DataType type = unify(call.arguments);
  if (!is_integral(type)) refuse_argument(call, 0, "integers");
  return fill_as(call.name == "^" ? "xor($0, $1)" : "$0 $f $1", call, type);
}

Term shifted(Call& call) {
  const std::string_view sign = call.name == "shiftleft"            ? "<<"
                                : call.name == "shiftright"         ? ">>"
                                : call.name == "shiftrightunsigned" ? ">>>"
                                                                    : call.name.c_str();
  return fill_as(fmt::format("faro_shift($*, '{}')", sign), call, call.arguments[0].type);
}

constexpr Function kBitRows[]{
    {"& | ^", "operand operand", {}, {}, bitwise, "($0 $f $1)"},
    {"~", "integral", "$0", "~($0)", nullptr, "~$0"},
    {"shiftleft shiftright shiftrightunsigned", "int int", {}, {}, shifted},
    {"shiftleft shiftright shiftrightunsigned", "long~ int", {}, {}, shifted},
    {"<< >> >>>", "int int", {}, {}, shifted, "($0 $f $1)"},
    {"<< >> >>>", "long~ int", {}, {}, shifted, "($0 $f $1)"},
    {"bit_count", "integral", "int", "bit_count(CAST($0 AS BIGINT))"},
    {"bit_count", "boolean~", "int", "$0"},
    {"bit_get getbit", "integral int", "byte", "faro_bit_get($*)"},
    {"bitmap_bit_position", "long", "long",
     "CASE WHEN $0 > 0 THEN ($0 - 1) % 32768 ELSE -($0 % 32768) END"},
    {"bitmap_bucket_number", "long", "long",
     "CASE WHEN $0 > 0 THEN 1 + ($0 - 1) // 32768 ELSE $0 // 32768 END"},
    {"bitmap_count", "binary~", "long", "faro_bitmap_count($0)"},
};

// Java takes the count modulo the width.
template <class Signed>
Signed shift(Signed value, int count, std::string_view sign) {
  count &= sizeof value * 8 - 1;
  if (sign == ">>") return value >> count;
  const auto bits = static_cast<std::make_unsigned_t<Signed>>(value);
  return static_cast<Signed>(sign == "<<" ? bits << count : bits >> count);
}

void get_bit(NativeRow& row) {
  const duckdb_type type = row.column(0).type;
  const int bits = type == DUCKDB_TYPE_TINYINT    ? 8
                   : type == DUCKDB_TYPE_SMALLINT ? 16
                   : type == DUCKDB_TYPE_INTEGER  ? 32
                                                  : 64;
  if (row.integer(1) < 0 || row.integer(1) >= bits)
    return row.fail(fmt::format("[INVALID_PARAMETER_VALUE] a number of {} bits has no bit {}", bits,
                                row.integer(1)));
  row.give(static_cast<std::int8_t>(row.column(0).digits(row.row()) >> row.integer(1) & 1));
}

constexpr Native kBitNativeRows[]{
    {"shift", "any int string", "long",
     [](NativeRow& row) {
       row.give<std::int64_t>(row.column(0).type == DUCKDB_TYPE_BIGINT
                                  ? shift(row.bigint(0), row.integer(1), row.text(2))
                                  : shift(row.integer(0), row.integer(1), row.text(2)));
     }},
    {"bit_get", "any int", "byte", get_bit},
    {"bitmap_count", "binary", "long",
     [](NativeRow& row) {
       std::int64_t count = 0;
       for (const char byte : row.text(0)) count += std::popcount(static_cast<std::uint8_t>(byte));
       row.give(count);
     }},
};

}  // namespace

extern const Group kBits{"Bits", Role::scalar, kBitRows};
extern const Natives kBitNatives{kBitNativeRows};

}  // namespace faro::sql::dialect
