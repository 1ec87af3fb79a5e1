// CSV and JSON files as tables, and the patterns of their dates.

#ifdef FARO_HAS_SQL

#include <optional>

#include "target.h"
#include "tests/sql/text_tables.h"

namespace faro::fuzz {
namespace {
namespace tables_target {

using sql::TextTables;

constexpr std::array kSchemas{
    "", "a INT, b DECIMAL(20,2), c TIMESTAMP, d BINARY, _corrupt_record STRING",
    "a MAP<DATE,FLOAT>, b ARRAY<STRUCT<c: BINARY, d: ARRAY<BYTE>>>, c STRING"};
constexpr std::array kModes{"FAILFAST", "PERMISSIVE", "DROPMALFORMED"};

// The parts are the file and a pattern. However the file is split, its rows must be the same.
void run(ByteView input) {
  static TextTables tables;
  const std::uint8_t flags = take_byte(input);
  const char* format = (flags & 1) != 0 ? "json" : "csv";
  TextTables::Reading reading{.schema = kSchemas[take_byte(input) % ((flags & 1) != 0 ? 3 : 2)],
                              .as_json = true};
  sql::Options options{
      {"mode", kModes[take_byte(input) % 3]}, {"inferSchema", "true"}, {"timeZone", "+01:00"}};
  if ((flags & 3) == 2) options["header"] = "true";
  if ((flags & 4) != 0) options["multiLine"] = (flags & 8) != 0 ? "true" : "false";
  const Inputs parts = split_parts(input, 2);
  if (!parts[1].empty()) options["timestampFormat"] = as_text(parts[1]);
  const std::string path = tables.folder / "data";
  put_file(path, parts[0]);

  const auto read = [&] {
    std::optional<TextTables::Rows> rows;
    refuses([&] { rows = tables.read_files(format, {path}, options, reading); },
            {ErrorCode::invalid_argument});
    return rows;
  };
  const auto whole = read();
  reading.split_size = parts[0].size() / 3 + 1;
  require(read() == whole, "splits give the rows of the whole file");
}

Inputs seeds() {
  Inputs inputs;
  const auto add = [&](std::size_t flags, std::string_view text, std::string_view pattern = "") {
    for (const std::size_t choice : {0, 1, 2}) {
      inputs.push_back(make_input({flags, choice, (choice + flags) % 3},
                                  {to_bytes(as_bytes(text)), to_bytes(as_bytes(pattern))}));
    }
  };
  add(0, "1,-2.5e1,2024-01-02T03:04:05.678+01:00,[00 FF]\r\n2,,,\"a\\\"\n,b\"\n");
  add(2, "Title\n\na;b;c;d\n1;1.234,5;31.01.2024 3:04 PM;\"x\"\"\"\n;;;\n");
  add(4, "1,2,Fri 5 Jan 24 at 3,true\n", "E d MMM yy[ 'at' H]");
  add(1, "{\"a\":{\"2024-01-02\":\"NaN\"},\"b\":[{\"c\":\"AA==\",\"d\":[1]},null]}\n{\"c\":1e3}\n");
  add(13, R"([{"a":1,"c":86400}, {"d":"\ud83d\ude00\n","b":false}])");
  return inputs;
}

}  // namespace tables_target
}  // namespace

const Target kTables{"tables", tables_target::run, tables_target::seeds};

}  // namespace faro::fuzz

#endif
