// What Spark's functions of JSON parse: the text, and the paths of get_json_object.

#ifdef FARO_HAS_SQL

#include "faro/base/text.h"
#include "functions/nested/json_text.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace json_functions_target {

using sql::dialect::JsonReader;

// Empty for malformed JSON.
std::string respelled(std::string_view text, JsonReader::Syntax syntax) {
  JsonReader reader;
  reader.load(text, syntax);
  Buffer out;
  try {
    reader.copy(out);
  } catch (const sql::JsonSyntax&) {
    return {};
  }
  return std::string(as_text(out.view()));
}

void check(std::string_view text, std::string_view path) {
  for (const auto syntax : {JsonReader::Syntax::values, JsonReader::Syntax::paths}) {
    const std::string once = respelled(text, syntax);
    require(is_utf8(once) && respelled(once, syntax) == once, "a copy is its own copy");
  }
  JsonReader reader;
  reader.load(text, JsonReader::Syntax::paths);
  Buffer found;
  try {
    sql::dialect::JsonPath(path).find(reader, found);
  } catch (const sql::JsonSyntax&) {
    return;
  }
  require(is_utf8(as_text(found.view())), "a path finds whole characters");
  refuses([&] { sql::dialect::infer_json_type(text); }, {ErrorCode::invalid_argument});
}

void run(ByteView input) {
  const Inputs parts = split_parts(input, 2);
  // DuckDB's strings are UTF-8.
  if (is_utf8(as_text(parts[0]))) refuses([&] { check(as_text(parts[0]), as_text(parts[1])); });
}

Inputs seeds() {
  Inputs inputs;
  for (const char* text :
       {R"({"a":[{"b":1.50,"c":[[1],-0]},{"b":"\ud83d\ude00\ud83d\n"}],'d e':null})",
        "[[NaN, 1e999, true], \"\t\", {}]"}) {
    for (const char* path : {"$", "$.a[*].b", "$.a[0].c[*][*]", "$['d e']", "$[1]"})
      inputs.push_back(make_input({}, {to_bytes(as_bytes(text)), to_bytes(as_bytes(path))}));
  }
  return inputs;
}

}  // namespace json_functions_target
}  // namespace

const Target kJsonFunctions{"json_functions", json_functions_target::run,
                            json_functions_target::seeds};

}  // namespace faro::fuzz

#endif
