#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/parameters.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

// A field of `extract`, by all its names.
struct DateField {
  std::string_view names;
  std::string_view of_date;  // A pattern over a DATE, or empty for a part of the time of day.
  Unit unit = Unit::none;
  std::string_view of_interval{};
};

constexpr DateField kDateFields[]{
    {"year y years yr yrs", "year($0)", Unit::year, "faro_months($0) // 12"},
    {"yearofweek", "isoyear($0)"},
    {"quarter qtr", "quarter($0)"},
    {"month mon mons months", "month($0)", Unit::month, "faro_months($0) % 12"},
    {"week w weeks", "week($0)"},
    {"day d days", "day($0)", Unit::day, "faro_micros($0) // 86400000000"},
    {"dayofweek dow", "dayofweek($0) + 1"},
    {"dayofweek_iso dow_iso", "isodow($0)"},
    {"doy", "dayofyear($0)"},
    {"hour h hours hr hrs", "", Unit::hour, "faro_micros($0) // 3600000000 % 24"},
    {"minute m min mins minutes", "", Unit::minute, "faro_micros($0) // 60000000 % 60"},
    {"second s sec seconds secs", "", Unit::second, "faro_micros($0) % 60000000 * 0.000001"}};

Term extract_field(Call& call) {
  const std::string name = to_lower(*call.arguments[0].literal);
  const DateField* field = std::ranges::find_if(kDateFields, [&](const DateField& known) {
    return std::ranges::count(words_of(known.names), name) > 0;
  });
  if (field == std::end(kDateFields)) refuse_argument(call, 0, "a field such as YEAR or HOUR");
  const DataType from = call.arguments[1].type;
  const auto over = [&](const DataType& type) {
    return Call{"", {coerce(call.arguments[1], type)}};
  };
  const DataType seconds = DataType::decimal(8, 6);
  if (from.is_interval()) {
    if (field->unit == Unit::none || field->unit < from.first_unit || field->unit > from.last_unit)
      refuse_argument(call, 0, "a field that the interval has");
    const bool is_large = field->unit == Unit::year || field->unit == Unit::day;
    return fill_as(field->of_interval, over(from),
                   field->unit == Unit::second ? seconds
                   : is_large                  ? Kind::int32
                                               : Kind::int8);
  }
  if (!is_datetime(from) && from.kind != Kind::string && from.kind != Kind::null)
    refuse_argument(call, 1, "a date, a timestamp or an interval");
  if (!field->of_date.empty()) return fill_as(field->of_date, over(Kind::date), Kind::int32);
  if (field->unit != Unit::second)
    return call_function(field->unit == Unit::hour ? "hour" : "minute", {call.arguments[1]});
  if (from.kind == Kind::timestamp_ntz)
    return fill_as("microsecond($0) * 0.000001", over(from), seconds);
  return fill_as("microsecond(faro_local($0, $z)) * 0.000001", over(Kind::timestamp), seconds);
}

// to_date, to_timestamp and their kin. Only a string is read by the pattern.
Term to_datetime(Call& call) {
  const bool or_null = call.name.starts_with("try_");
  const Kind kind = call.name.ends_with("date")  ? Kind::date
                    : call.name.ends_with("ntz") ? Kind::timestamp_ntz
                                                 : Kind::timestamp;
  Term value = call.arguments[0];
  const bool takes_number = kind == Kind::timestamp && call.arguments.size() == 1;
  if (!is_datetime(value.type) && !(takes_number && is_numeric(value.type))) {
    if (is_nested(value.type)) refuse_argument(call, 0, "a string, a date or a timestamp");
    value = coerce(std::move(value), Kind::string);
  }
  if (call.arguments.size() > 1 && kind == Kind::timestamp_ntz && is_datetime(value.type))
    refuse_argument(call, 0, "a string for its pattern");
  if (call.arguments.size() > 1 && value.type.kind == Kind::string) {
    value = kind == Kind::timestamp_ntz
                ? fill("faro_read_local($*)", {value, call.arguments[1]}, kind)
                : fill(or_null ? "faro_try_read_time($*, $z)" : "faro_read_time($*, $z)",
                       {value, call.arguments[1]}, Kind::timestamp);
  }
  value = cast(std::move(value), kind, or_null);
  value.name.clear();
  return value;
}

Term make_timestamp(Call& call) {
  call.arguments[5] = coerce(call.arguments[5], DataType::decimal(16, 6));
  const std::string local = fmt::format("faro_{}make_local($0, $1, $2, $3, $4, $5)",
                                        call.name.starts_with("try_") ? "try_" : "");
  if (call.name.ends_with("ntz")) return fill(local, call, Kind::timestamp_ntz);
  return fill(call.arguments.size() > 6 ? "faro_from_zone(" + local + ", $6)"
                                        : "faro_instant(" + local + ", $z)",
              call, Kind::timestamp);
}

constexpr Function kDateRows[]{
    {"now current_timestamp", "", "timestamp", "now()"},
    {"localtimestamp", "", "ntz", "faro_local(now(), $z)"},
    {"current_date curdate", "", "date", "faro_local(now(), $z)", nullptr, "current_date()"},
    {"current_timezone", "", "string", "$z"},

    {"year quarter month day dayofmonth dayofyear weekofyear", "date", "int", "$f($0)"},
    {"dayofweek", "date", "int", "dayofweek($0) + 1"},
    {"weekday", "date", "int", "isodow($0) - 1"},
    {"dayname monthname", "date", "string", "left($f($0), 3)"},
    {"hour minute second", "timestamp", "int", "$f(faro_local($0, $z))"},
    {"hour minute second", "ntz~", "int", "$f($0)"},
    {"extract", "string! any", {}, {}, extract_field, "extract($0 FROM $1)"},
    {"date_part datepart", "string! any", {}, {}, extract_field},

    {"date_add dateadd", "date days", "date", "$0 + CAST($1 AS INTEGER)", nullptr, "date_add($*)"},
    {"date_sub", "date days", "date", "$0 - CAST($1 AS INTEGER)"},
    {"datediff date_diff", "date date", "int", "$0 - $1"},
    {"add_months", "date int", "date", "faro_add_months($*)"},
    {"months_between", "timestamp timestamp boolean=true", "double", "faro_months_between($*, $z)"},
    {"last_day", "date", "date", "last_day($0)"},
    {"next_day", "date string", "date", "faro_next_day($*)"},
    {"trunc", "date string", "date", "faro_trunc($*)"},
    {"date_trunc", "string timestamp", "timestamp", "faro_date_trunc($*, $z)"},
    {"timestampadd date_add dateadd", "string! long ntz~", "ntz",
     "faro_local(faro_add_units($0, $1, faro_instant($2, 'UTC'), 'UTC'), 'UTC')", nullptr,
     "timestampadd($*)"},
    {"timestampadd date_add dateadd", "string! long timestamp", "timestamp",
     "faro_add_units($*, $z)", nullptr, "timestampadd($*)"},
    {"timestampdiff datediff date_diff timediff", "string! timestamp timestamp", "long",
     "faro_units_between($0, faro_local($1, $z), faro_local($2, $z))", nullptr,
     "timestampdiff($*)"},

    {"date_format", "timestamp string", "string", "faro_write_time($*, $z)"},
    {"to_char to_varchar", "date~ string", "string",
     "faro_write_time(faro_instant(CAST($0 AS TIMESTAMP), $z), $1, $z)", nullptr,
     "date_format($*)"},
    {"to_char to_varchar", "timestamp~ string", "string", "faro_write_time($*, $z)", nullptr,
     "date_format($*)"},
    {"to_char to_varchar", "ntz~ string", "string", "faro_write_time(faro_instant($0, $z), $1, $z)",
     nullptr, "date_format($*)"},
    {"to_date try_to_date to_timestamp try_to_timestamp to_timestamp_ltz to_timestamp_ntz",
     "any string?",
     {},
     {},
     to_datetime},
    {"from_unixtime", "long string='yyyy-MM-dd\\sHH:mm:ss'", "string",
     "faro_write_time(faro_from_seconds($0), $1, $z)"},
    {"unix_timestamp", "", "long", "faro_seconds(now())", nullptr,
     "unix_timestamp(current_timestamp(), yyyy-MM-dd HH:mm:ss)"},
    {"unix_timestamp to_unix_timestamp", "string~ string~='yyyy-MM-dd\\sHH:mm:ss'", "long",
     "epoch_us(faro_read_time($*, $z)) // 1000000"},
    {"unix_timestamp to_unix_timestamp", "ntz~ string~='yyyy-MM-dd\\sHH:mm:ss'", "long",
     "epoch_us($0) // 1000000"},
    {"unix_timestamp to_unix_timestamp", "timestamp string~='yyyy-MM-dd\\sHH:mm:ss'", "long",
     "epoch_us($0) // 1000000"},

    {"unix_date", "date~", "int", "$0 - DATE '1970-01-01'"},
    {"date_from_unix_date", "int", "date", "DATE '1970-01-01' + $0"},
    {"unix_seconds", "timestamp~", "long", "faro_seconds($0)"},
    {"unix_millis", "timestamp~", "long",
     "(epoch_us($0) - (epoch_us($0) % 1000 + 1000) % 1000) // 1000"},
    {"unix_micros", "timestamp~", "long", "epoch_us($0)"},
    {"timestamp_seconds", "number~", "timestamp", "faro_timestamp_seconds($0)"},
    {"timestamp_millis", "integral", "timestamp", "make_timestamptz(CAST($0 AS BIGINT) * 1000)"},
    {"timestamp_micros", "integral", "timestamp", "make_timestamptz(CAST($0 AS BIGINT))"},
    {"make_date", "int int int", "date", "faro_make_date($*)"},
    {"make_timestamp make_timestamp_ltz try_make_timestamp try_make_timestamp_ltz",
     "int int int int int operand string?",
     {},
     {},
     make_timestamp},
    {"make_timestamp_ntz try_make_timestamp_ntz",
     "int int int int int operand",
     {},
     {},
     make_timestamp},

    {"from_utc_timestamp", "timestamp string", "timestamp",
     "faro_instant(faro_to_zone($*), 'UTC')"},
    {"to_utc_timestamp", "timestamp string", "timestamp",
     "faro_from_zone(faro_local($0, 'UTC'), $1)"},
    {"convert_timezone", "string string ntz", "ntz", "faro_to_zone(faro_from_zone($2, $0), $1)"},
    {"convert_timezone", "string ntz", "ntz", "faro_to_zone(faro_instant($1, $z), $0)", nullptr,
     "$f(current_timezone(), $*)"},
};

}  // namespace

extern const Group kDates{"Dates and times", Role::scalar, kDateRows};

}  // namespace faro::sql::dialect
