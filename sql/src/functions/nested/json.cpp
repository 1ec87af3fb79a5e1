// The functions of JSON.

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/nested/json_text.h"
#include "functions/nested/json_values.h"
#include "functions/nested/parts.h"

namespace faro::sql::dialect {
namespace {

struct JsonScan {
  JsonReader reader;
  Buffer out;
  std::vector<std::size_t> ends;
  std::vector<std::string_view> keys;
};

// Gives a null unless `take` has given something for the first argument.
template <bool (*Take)(NativeRow& row, JsonScan& scan)>
void scan_json(NativeRow& row) {
  auto& scan = state_of<JsonScan>(row);
  scan.reader.load(row.text(0), JsonReader::Syntax::paths);
  scan.out.clear();
  try {
    if (!Take(row, scan)) row.give_null();
  } catch (const JsonSyntax&) {
    row.give_null();
  }
}

bool take_at_path(NativeRow& row, JsonScan& scan) {
  if (!row.compiled<JsonPath>(1).find(scan.reader, scan.out)) return false;
  row.give_text(as_text(scan.out.view()));
  return true;
}

bool take_member(NativeRow& row, JsonScan& scan) {
  JsonReader& reader = scan.reader;
  if (reader.peek() != JsonCursor::Token::object) return false;
  bool found = false;
  reader.each_member([&](std::string_view key) {
    if (key != row.text(1) || reader.peek() == JsonCursor::Token::null) return reader.skip();
    found = true;
    scan.out.clear();
    if (reader.peek() != JsonCursor::Token::string) return reader.copy(scan.out);
    scan.out.append(as_bytes(reader.take_string()));
  });
  if (found) row.give_text(as_text(scan.out.view()));
  return found;
}

bool take_length(NativeRow& row, JsonScan& scan) {
  if (scan.reader.peek() != JsonCursor::Token::array) return false;
  std::int32_t length = 0;
  scan.reader.each_element([&] {
    scan.reader.skip();
    ++length;
  });
  row.give(length);
  return true;
}

bool take_keys(NativeRow& row, JsonScan& scan) {
  if (scan.reader.peek() != JsonCursor::Token::object) return false;
  scan.ends.assign(1, 0);
  scan.reader.each_member([&](std::string_view key) {
    scan.out.append(as_bytes(key));
    scan.ends.push_back(scan.out.size());
    scan.reader.skip();
  });
  scan.keys.clear();
  for (std::size_t i = 1; i < scan.ends.size(); ++i)
    scan.keys.push_back(
        as_text(scan.out.view()).substr(scan.ends[i - 1], scan.ends[i] - scan.ends[i - 1]));
  row.give_texts(scan.keys);
  return true;
}

constexpr Native kJsonNativeRows[]{
    {"get_json_object", "string string", "string", scan_json<take_at_path>},
    {"json_member", "string string", "string", scan_json<take_member>},
    {"json_array_length", "string", "int", scan_json<take_length>},
    {"json_object_keys", "string", "array<string>", scan_json<take_keys>},
    {"conforming_json", "string string string string", "string", give_conforming_json},
    {"to_json", "any string string string", "string", give_json_of_value, kSeesNulls},
};

bool has_part(const DataType& type, bool (*test)(const DataType&)) {
  return test(type) || std::ranges::any_of(type.children, [&](const Field& child) {
           return has_part(child.type, test);
         });
}

// Calls the native with the value, and with the options if the call has them at this index.
Term call_with_settings(std::string_view native, const Call& call, const DataType& type,
                        std::size_t options) {
  Term given = string_literal("{}");
  if (call.arguments.size() > options) {
    const Term& map = call.arguments[options];
    if (!map.constant || (map.type != DataType::map(Kind::string, Kind::string) &&
                          map.type != DataType::map({}, {})))
      refuse_argument(call, options, "a constant map of strings");
    given = fill("coalesce(CAST(to_json($0) AS VARCHAR), '{}')", {map}, Kind::string);
  }
  return fill(std::string(native) + "($0, $1, $2, $z)",
              {call.arguments[0], string_literal(type.text()), given}, Kind::string);
}

DataType type_or_fields(const std::string& ddl) {
  try {
    return DataType::parse(ddl);
  } catch (const Error&) {
    return DataType::record(parse_schema(ddl));
  }
}

Term value_of_json(Call& call) {
  const DataType type = type_or_fields(call.arguments[1].literal.value());
  if (!is_nested(type)) refuse_argument(call, 1, "the schema of a struct, an array or a map");
  if (has_part(type, [](const DataType& part) {
        return part.kind == Kind::null || part.kind == Kind::binary || part.kind == Kind::other ||
               (part.kind == Kind::map && part.children[0].type.kind != Kind::string);
      }))
    refuse_call(call, "into VOID, BINARY, an interval, or a map whose keys are no strings");
  // Spark would put the text of a malformed record there.
  if (std::ranges::count(type.children, "_corrupt_record", &Field::name) > 0)
    refuse_call(call, "with the field _corrupt_record");
  Buffer structure;
  append_json_string(structure, type_sql(type));
  Term term = fill("json_transform($0, " + escaped(quote_text(as_text(structure.view()))) + ")",
                   {call_with_settings("faro_conforming_json", call, type, 2)}, type);
  if (type.kind == Kind::map) term.name = "entries";
  return term;
}

Term json_of_value(Call& call) {
  const DataType& type = call.arguments[0].type;
  if (!is_nested(type)) refuse_argument(call, 0, "a struct, an array or a map");
  if (has_part(type, [](const DataType& part) {
        const Kind key = part.kind == Kind::map ? part.children[0].type.kind : Kind::null;
        return key == Kind::binary || key == Kind::other ||
               (part.kind == Kind::other && !part.is_interval());
      }))
    refuse_call(call, "of " + type.text());
  return call_with_settings("faro_to_json", call, type, 1);
}

Term schema_of_literal(Call& call) {
  if (call.arguments.size() > 1) refuse_call(call, "with options");
  Term term = string_literal(infer_json_type(call.arguments[0].literal.value()).text());
  term.name.clear();
  return term;
}

constexpr Function kJsonRows[]{
    {"get_json_object", "string string", "string", "faro_get_json_object($0, $1)"},
    {"json_array_length", "string~", "int", "faro_json_array_length($0)"},
    {"json_object_keys", "string~", "array<string>", "faro_json_object_keys($0)"},
    {.names = "from_json",
     .parameters = "string~ string~! map?",
     .build = value_of_json,
     .label = "$f($0)"},
    {.names = "to_json", .parameters = "any map?", .build = json_of_value, .label = "$f($0)"},
    {.names = "schema_of_json", .parameters = "string~! map?", .build = schema_of_literal},
};

}  // namespace

extern const Group kJson{"JSON", Role::scalar, kJsonRows};
extern const Natives kJsonNatives{kJsonNativeRows};

}  // namespace faro::sql::dialect
