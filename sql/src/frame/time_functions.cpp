#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "faro/base/text.h"
#include "faro/sql/functions.h"
#include "frame/casts.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

// Spark's pattern as one of strftime.
std::string strftime_pattern(std::string_view pattern, bool parses) {
  using Letters = std::pair<std::string_view, std::string_view>;
  constexpr auto kLetters = std::to_array<Letters>(
      {{"yyyy", "%Y"}, {"MMMM", "%B"}, {"MMM", "%b"},    {"MM", "%m"},  {"M", "%-m"}, {"dd", "%d"},
       {"d", "%-d"},   {"DDD", "%j"},  {"EEEE", "%A"},   {"EEE", "%a"}, {"E", "%a"},  {"HH", "%H"},
       {"H", "%-H"},   {"hh", "%I"},   {"h", "%-I"},     {"mm", "%M"},  {"m", "%-M"}, {"ss", "%S"},
       {"s", "%-S"},   {"SSS", "%g"},  {"SSSSSS", "%f"}, {"a", "%p"}});
  std::string out;
  bool quoted = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char c = rest[0];
    std::size_t size = 1;
    if (rest.starts_with("''")) {
      out += rest[size++];
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (quoted || !((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '[')) {
      out.append(c == '%' ? 2 : 1, c);
    } else {
      const std::string_view run = rest.substr(0, rest.find_first_not_of(c));
      size = run.size();
      const auto* const known = std::ranges::find(kLetters, run, &Letters::first);
      if (known != kLetters.end()) {
        out += known->second;
      } else if (parses ? run == "XXX" || run == "Z" : run == "yy") {
        out += parses ? "%z" : "%y";
      } else {
        refuse_use(
            fmt::format("faro does not know {} in the pattern {}; put text between single quotes",
                        quote(run), quote(pattern)));
      }
    }
    rest.remove_prefix(size);
  }
  return out;
}

// Makes the first argument a date, or a timestamp of either kind.
void to_time(Call& call, DataType::Kind wanted) {
  if (is_number(call.type(0))) call.refuse(0, "a date, a timestamp or a string");
  if (wanted == DataType::Kind::date || call.kind(0) != DataType::Kind::timestamp_ntz)
    call.cast(0, {wanted});
}

Column of_time(std::string label, std::vector<Column> arguments, DataType::Kind kind,
               std::string pattern) {
  return function(std::move(label), std::move(arguments),
                  [kind, pattern = std::move(pattern)](Call& call) {
                    to_time(call, kind);
                    return pattern;
                  });
}

Column part_of_date(const std::string& name, const Column& column) {
  return of_time(name + "($0)", {column}, DataType::Kind::date,
                 fmt::format("CAST({}($0) AS INTEGER)", name));
}

Column part_of_time(const std::string& name, const Column& column) {
  return of_time(name + "($0)", {column}, DataType::Kind::timestamp,
                 fmt::format("CAST({}($0) AS INTEGER)", name));
}

Column moved_date(const std::string& name, const Column& column, const Column& amount,
                  const char* pattern) {
  return function(name + "($0, $1)", {column, amount}, [pattern](Call& call) {
    to_time(call, DataType::Kind::date);
    call.cast(1, {DataType::Kind::int32});
    return pattern;
  });
}

Column parsed_time(const std::string& name, const Column& column, const std::string& pattern,
                   DataType::Kind kind) {
  return function(name + "($0, $1)", {column, lit(pattern), lit(strftime_pattern(pattern, true))},
                  [kind](Call& call) {
                    if (call.kind(0) != DataType::Kind::string && !is_number(call.type(0))) {
                      call.cast(0, {kind});
                      return "($0)";
                    }
                    call.to_strings();
                    return kind == DataType::Kind::date ? "CAST(strptime($0, $2) AS DATE)"
                                                        : "CAST(strptime($0, $2) AS TIMESTAMPTZ)";
                  });
}

Column cast_by(const std::string& name, const Column& column, DataType::Kind kind) {
  return function(name + "($0)", {column}, [kind](Call& call) {
    call.cast(0, {kind});
    return "($0)";
  });
}

}  // namespace

Column current_date() { return function("current_date", {}, "today()"); }
Column current_timestamp() { return function("current_timestamp", {}, "now()"); }

Column to_date(const ColumnOrName& column) {
  return cast_by("to_date", column, DataType::Kind::date);
}
Column to_date(const ColumnOrName& column, const std::string& pattern) {
  return parsed_time("to_date", column, pattern, DataType::Kind::date);
}
Column to_timestamp(const ColumnOrName& column) {
  return cast_by("to_timestamp", column, DataType::Kind::timestamp);
}
Column to_timestamp(const ColumnOrName& column, const std::string& pattern) {
  return parsed_time("to_timestamp", column, pattern, DataType::Kind::timestamp);
}

Column date_format(const ColumnOrName& column, const std::string& pattern) {
  return of_time("date_format($0, $1)",
                 {column, lit(pattern), lit(strftime_pattern(pattern, false))},
                 DataType::Kind::timestamp, "strftime($0, $2)");
}

Column unix_timestamp(const ColumnOrName& column) {
  return of_time("unix_timestamp($0)", {column}, DataType::Kind::timestamp,
                 "(epoch_us(CAST($0 AS TIMESTAMPTZ)) // 1000000)");
}

Column timestamp_seconds(const ColumnOrName& column) {
  return function("timestamp_seconds($0)", {column}, [](Call& call) {
    call.to_number(0);
    call.cast(0, {DataType::Kind::timestamp});
    return "($0)";
  });
}

Column year(const ColumnOrName& column) { return part_of_date("year", column); }
Column quarter(const ColumnOrName& column) { return part_of_date("quarter", column); }
Column month(const ColumnOrName& column) { return part_of_date("month", column); }
Column weekofyear(const ColumnOrName& column) { return part_of_date("weekofyear", column); }
Column dayofyear(const ColumnOrName& column) { return part_of_date("dayofyear", column); }
Column dayofmonth(const ColumnOrName& column) { return part_of_date("dayofmonth", column); }
Column dayofweek(const ColumnOrName& column) {
  return of_time("dayofweek($0)", {column}, DataType::Kind::date,
                 "CAST(dayofweek($0) + 1 AS INTEGER)");
}
Column hour(const ColumnOrName& column) { return part_of_time("hour", column); }
Column minute(const ColumnOrName& column) { return part_of_time("minute", column); }
Column second(const ColumnOrName& column) { return part_of_time("second", column); }

Column date_add(const ColumnOrName& column, const Operand& days) {
  return moved_date("date_add", column, days, "($0 + $1)");
}
Column date_sub(const ColumnOrName& column, const Operand& days) {
  return moved_date("date_sub", column, days, "($0 - $1)");
}
Column add_months(const ColumnOrName& column, const Operand& months) {
  return moved_date("add_months", column, months, "CAST($0 + to_months($1) AS DATE)");
}

Column datediff(const ColumnOrName& end, const ColumnOrName& start) {
  return function("datediff($0, $1)", {end, start}, [](Call& call) {
    call.cast(0, {DataType::Kind::date});
    call.cast(1, {DataType::Kind::date});
    return "CAST($0 - $1 AS INTEGER)";
  });
}

Column date_trunc(const std::string& unit, const ColumnOrName& column) {
  const std::vector<std::string> units{"year", "quarter", "month",  "week",
                                       "day",  "hour",    "minute", "second"};
  if (std::ranges::count(units, to_lower(unit)) == 0)
    refuse_use(fmt::format("date_trunc has no unit {}; it has {}", quote(unit), join(units)));
  return of_time("date_trunc($1, $0)", {column, lit(unit)}, DataType::Kind::timestamp,
                 "date_trunc($1, CAST($0 AS TIMESTAMPTZ))");
}

}  // namespace faro::sql
