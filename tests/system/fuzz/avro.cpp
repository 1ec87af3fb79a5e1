// Avro files as tables.

#ifdef FARO_HAS_SQL

#include <optional>

#include "target.h"
#include "tests/sql/format_rig.h"

namespace faro::fuzz {
namespace {
namespace avro_target {

using sql::FormatRig;

FormatRig& rig() {
  static FormatRig one(64 * kMiB);
  return one;
}

// Splits may be refused where the whole is not, since a block may hold the marker's bytes.
void run(ByteView input) {
  constexpr std::array kModes{"exception", "corrected", "legacy"};
  const std::uint8_t flags = take_byte(input);
  FormatRig::Reading reading{.options = {{"datetimerebasemode", kModes[flags / 2 % 3]}}};
  if ((flags & 1) != 0) reading.wanted = {0};
  const std::string path = rig().folder / "data";
  put_file(path, input);
  const auto read = [&] {
    std::optional<FormatRig::Lines> rows;
    refuses([&] { rows = rig().read("avro", {path}, reading); },
            {ErrorCode::unsupported, ErrorCode::out_of_memory});
    return rows;
  };
  const auto whole = read();
  if (!whole) return;
  reading.split_size = input.size() / 2 + 1;
  const auto split = read();
  require(!split || split == whole, "splits give the rows of the whole file");
}

// The marker is random, and a seed may not be.
Bytes written_seed(const char* query, const char* codec) {
  std::string file(as_text(file_bytes(rig().write("avro", query, {{"compression", codec}}))));
  const std::string marker = file.substr(file.size() - 16);
  for (std::size_t at = 0; (at = file.find(marker)) != std::string::npos;)
    file.replace(at, marker.size(), "0123456789abcdef");
  return to_bytes(as_bytes(file));
}

Inputs seeds() {
  constexpr const char* kNested =
      "SELECT [MAP {'k': {'x': range, 'y': ['y', NULL]}}] AS a, true AS b FROM range(20)";
  constexpr const char* kPlain =
      "SELECT 1.5 AS a, DATE '1500-01-01' AS b, make_timestamptz(-range) AS c, 0.5::FLOAT AS d, "
      "'e'::BLOB AS e FROM range(20)";
  Inputs inputs;
  for (const char* codec : {"none", "snappy", "deflate", "zstandard", "bzip2", "xz"}) {
    for (const char* query : {kNested, kPlain})
      inputs.push_back(make_input({inputs.size() % 5}, {written_seed(query, codec)}));
  }
  // Unions, enums and names, in two blocks.
  const std::string schema =
      R"({"type":"array","items":["int",{"type":"enum","name":"e","symbols":["A"]},)"
      R"({"type":"map","values":"e"},"null"]})";
  const std::string size{static_cast<char>(2 * schema.size() | 0x80), 1};
  const std::string marker = "0123456789abcdef";
  const std::string block = std::string("\2\x10\6\0\2\2\0\4\0\0", 10) + marker;
  const std::string file = "Obj\1\2\26avro.schema" + size + schema + '\0' + marker + block + block;
  inputs.push_back(make_input({0}, {to_bytes(as_bytes(file))}));
  return inputs;
}

}  // namespace avro_target
}  // namespace

const Target kAvro{"avro", avro_target::run, avro_target::seeds};

}  // namespace faro::fuzz

#endif
