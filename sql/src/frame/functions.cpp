// Functions of numbers and strings.

#include "faro/sql/functions.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "frame/casts.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

Column of_alike(const std::string& name, const ColumnList& columns) {
  if (columns.empty()) refuse_use(name + " needs at least one column");
  return function(name, columns, [name](Call& call) {
    call.unify();
    return name + "($*)";
  });
}

Column of_reals(std::string label, std::vector<Column> arguments, const char* pattern) {
  return function(std::move(label), std::move(arguments), [pattern](Call& call) {
    for (std::size_t i = 0; i < call.terms.size(); ++i) {
      call.to_number(i);
      call.cast(i, {DataType::Kind::float64});
    }
    return pattern;
  });
}

Column of_strings(std::string label, std::vector<Column> arguments, const char* pattern,
                  std::size_t strings = SIZE_MAX) {
  return function(std::move(label), std::move(arguments), [pattern, strings](Call& call) {
    call.to_strings(0, strings);
    return pattern;
  });
}

Column to_whole(const std::string& name, const Column& column) {
  return function(name + "($0)", {column}, [name](Call& call) {
    call.to_number(0);
    if (call.kind(0) == DataType::Kind::decimal) return name + "($0)";
    return fmt::format("CAST({}($0) AS BIGINT)", is_integer(call.type(0)) ? "" : name);
  });
}

// Java writes a group as $1 and escapes with a backslash. RE2 writes \1.
std::string re2_replacement(std::string_view java) {
  std::string out;
  for (std::size_t i = 0; i < java.size(); ++i) {
    const char next = i + 1 < java.size() ? java[i + 1] : '\0';
    if ((java[i] == '$' && (next < '0' || next > '9')) || (java[i] == '\\' && i + 1 == java.size()))
      refuse_use("the replacement " + quote(java) +
                 " needs a digit after each $, or a backslash before it");
    if (java[i] == '$' || (java[i] == '\\' && next == '\\')) out += '\\';
    out += java[i] == '$' || java[i] == '\\' ? java[++i] : java[i];
  }
  return out;
}

Column padded(const std::string& name, const Column& column, int length, const std::string& pad) {
  const char* pattern = name == "lpad" ? "lpad($0, $2, $1)" : "rpad($0, $2, $1)";
  return of_strings(name + "($0, $2, $1)", {column, lit(pad), lit(std::max(length, 0))},
                    pad.empty() ? "left($0, $2)" : pattern, 2);
}

}  // namespace

Column detail::coalesce_of(const ColumnList& columns) { return of_alike("coalesce", columns); }
Column detail::greatest_of(const ColumnList& columns) { return of_alike("greatest", columns); }
Column detail::least_of(const ColumnList& columns) { return of_alike("least", columns); }

Column abs(const ColumnOrName& column) {
  return function("abs($0)", {column}, [](Call& call) {
    call.to_number(0);
    return "abs($0)";
  });
}

Column ceil(const ColumnOrName& column) { return to_whole("CEIL", column); }
Column floor(const ColumnOrName& column) { return to_whole("FLOOR", column); }

Column round(const ColumnOrName& column, int scale) {
  return function("round($0, $1)", {column, lit(scale)}, [scale](Call& call) -> std::string {
    call.to_number(0);
    if (call.kind(0) != DataType::Kind::float64 || scale <= 0 || scale > 17) return "round($0, $1)";
    // Spark rounds the digits that it would print, so 1.005 goes up, though the double lies below.
    return fmt::format(
        "coalesce(CAST(CAST(TRY_CAST(CAST($0 AS VARCHAR) AS DECIMAL(38, {})) AS VARCHAR) AS "
        "DOUBLE), $0)",
        scale);
  });
}

Column sqrt(const ColumnOrName& column) {
  return of_reals("SQRT($0)", {column}, "(CASE WHEN $0 < 0 THEN 'NaN'::DOUBLE ELSE sqrt($0) END)");
}
Column exp(const ColumnOrName& column) { return of_reals("EXP($0)", {column}, "exp($0)"); }
Column log(const ColumnOrName& column) {
  return of_reals("ln($0)", {column}, "(CASE WHEN $0 > 0 THEN ln($0) END)");
}
Column log10(const ColumnOrName& column) {
  return of_reals("LOG10($0)", {column}, "(CASE WHEN $0 > 0 THEN log10($0) END)");
}
Column pow(const ColumnOrName& base, const Operand& exponent) {
  return of_reals("POWER($0, $1)", {base, exponent}, "pow($0, $1)");
}

Column rand() {
  return make_column({[](const Binder&, const std::string&) {
    return std::vector{Term{.sql = "random()",
                            .name = "rand()",
                            .type = DataType{DataType::Kind::float64},
                            .once = true}};
  }});
}

Column detail::concat_of(const ColumnList& columns) {
  if (columns.empty()) return lit("").alias("concat()");
  return function("concat", columns, [](Call& call) {
    bool binary = true;
    for (std::size_t i = 0; i < call.terms.size(); ++i)
      binary = binary && call.kind(i) == DataType::Kind::binary;
    if (call.kind(0) == DataType::Kind::array) {
      call.unify();
    } else if (!binary) {
      call.to_strings();
    }
    std::string pattern = "($0";
    for (std::size_t i = 1; i < call.terms.size(); ++i) pattern += fmt::format(" || ${}", i);
    return pattern + ")";
  });
}

Column detail::concat_ws_of(const std::string& separator, const ColumnList& columns) {
  return function("concat_ws", ColumnList(lit(separator), columns), [](Call& call) {
    std::string pattern = "concat_ws($0, NULL";
    for (std::size_t i = 1; i < call.terms.size(); ++i) {
      const bool is_array = call.kind(i) == DataType::Kind::array;
      const DataType text{DataType::Kind::string};
      call.cast(i, is_array ? DataType::array(text) : text);
      pattern += is_array ? fmt::format(", list_aggregate(${}, 'string_agg', $0)", i)
                          : fmt::format(", ${}", i);
    }
    return pattern + ")";
  });
}

Column length(const ColumnOrName& column) {
  return function("length($0)", {column}, [](Call& call) {
    if (call.kind(0) == DataType::Kind::binary) return "CAST(octet_length($0) AS INTEGER)";
    call.to_strings();
    return "CAST(length($0) AS INTEGER)";
  });
}

Column lower(const ColumnOrName& column) { return of_strings("lower($0)", {column}, "lower($0)"); }
Column upper(const ColumnOrName& column) { return of_strings("upper($0)", {column}, "upper($0)"); }
Column trim(const ColumnOrName& column) {
  return of_strings("trim($0)", {column}, "trim($0, ' ')");
}
Column ltrim(const ColumnOrName& column) {
  return of_strings("ltrim($0)", {column}, "ltrim($0, ' ')");
}
Column rtrim(const ColumnOrName& column) {
  return of_strings("rtrim($0)", {column}, "rtrim($0, ' ')");
}

Column lpad(const ColumnOrName& column, int length, const std::string& pad) {
  return padded("lpad", column, length, pad);
}
Column rpad(const ColumnOrName& column, int length, const std::string& pad) {
  return padded("rpad", column, length, pad);
}

// DuckDB counts a position 0 before the first character, and a negative length backwards.
Column substring(const ColumnOrName& column, const Operand& position, const Operand& length) {
  return function("substring($0, $1, $2)", {column, position, length}, [](Call& call) {
    if (call.kind(0) == DataType::Kind::binary) call.refuse(0, "a string");
    call.to_strings(0, 1);
    call.cast(1, {DataType::Kind::int64});
    call.cast(2, {DataType::Kind::int64});
    return "substring($0, if($1 = 0, 1, $1), if($2 < 0, 0, $2))";
  });
}

Column instr(const ColumnOrName& column, const Operand& text) {
  return of_strings("instr($0, $1)", {column, text}, "CAST(instr($0, $1) AS INTEGER)");
}

Column replace(const ColumnOrName& column, const Operand& text, const Operand& replacement) {
  return of_strings("replace($0, $1, $2)", {column, text, replacement}, "replace($0, $1, $2)");
}

Column split(const ColumnOrName& column, const std::string& regex) {
  return of_strings("split($0, $1, -1)", {column, lit(regex)}, "string_split_regex($0, $1)");
}

Column regexp_extract(const ColumnOrName& column, const std::string& regex, int group) {
  return of_strings("regexp_extract($0, $1, $2)", {column, lit(regex), lit(group)},
                    "regexp_extract($0, $1, $2)", 2);
}

Column regexp_replace(const ColumnOrName& column, const std::string& regex,
                      const std::string& replacement) {
  return of_strings("regexp_replace($0, $1, $2, 1)",
                    {column, lit(regex), lit(replacement), lit(re2_replacement(replacement))},
                    "regexp_replace($0, $1, $3, 'g')");
}

Column md5(const ColumnOrName& column) { return function("md5($0)", {column}, "md5($0)"); }

}  // namespace faro::sql
