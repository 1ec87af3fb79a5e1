#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "faro/base/checksum.h"
#include "faro/base/disk.h"
#include "inspect_calls.h"
#include "support/paths.h"

namespace faro::test {
namespace {

std::string saved(const std::string& name) { return source_path("tests/io/golden/" + name); }

std::string reading(const std::string& opening, const std::string& fields) {
  return opening + R"("value":{"class":"example.Reading","fields":{)" + fields + "}}}\n";
}

const std::string kZurich =
    R"("counts":[1,-2,1099511627776],"degrees":-1.5,"hour":7,"place":"Zürich")";
const std::string kFirstPart = reading(R"({"partition":0,)", kZurich);
const std::string kSecondPart =
    reading(R"({"partition":1,)", R"("counts":[],"degrees":null,"hour":-1,"place":"")") +
    reading(R"({"partition":1,)", R"("counts":[0],"degrees":0.0,"hour":23,"place":"😀")");

// Replaces some bytes, and gives each frame the checksum that its writer would have.
std::string rewritten(std::string file, const std::string& from, const std::string& to) {
  file.replace(file.rfind(from), from.size(), to);
  auto* const bytes = reinterpret_cast<std::uint8_t*>(file.data());
  std::uint32_t checksum = 0;
  for (std::size_t at = 12; at < file.size();) {
    const std::size_t size = 4 + load_le<std::uint32_t>(bytes + at);
    checksum = crc32c({bytes + at, size}, checksum);
    store_le(bytes + at + size, checksum);
    at += size + 4;
  }
  return file;
}

TEST(ObjectFiles, AreDescribedAndPrintedByTheirOwnSettings) {
  for (const std::string name : {"java-lz4", "kryo-snappy", "packed-none", "capnp-zstd"}) {
    const Texts format = split_list(name, '-');
    EXPECT_TRUE(ends(inspect({saved(name)}), 0,
                     {"serializer " + format[0], "codec " + format[1], "record(example.Reading)",
                      "parts 2 of 2", "records 3\n", "CRC32C: verified"}));
    EXPECT_TRUE(prints(inspect({"--records", saved(name)}, "serializer=java kryo.unsafe=true"),
                       kFirstPart + kSecondPart));
  }
  const std::string first = saved("kryo-snappy/part-00000");
  EXPECT_TRUE(ends(inspect({first}), 0, {"parts 1 of 2", "stored 478 bytes", "raw 66 bytes"}));
  EXPECT_TRUE(prints(inspect({"--objects", first}), reading("{", kZurich)));
  EXPECT_TRUE(ends(inspect({first, "--shuffle=0"}), 2, {"object files"}));
}

TEST(ObjectFiles, AFolderMustHaveEachPartOfOneSave) {
  const TempDir folder;
  const std::string marker = folder.write("_SUCCESS", "");
  const std::string first = folder.write("part-00000", read_file(saved("java-lz4/part-00000")));
  EXPECT_TRUE(ends(inspect({folder.path()}), 1, {"lacks part-00001"}));
  EXPECT_TRUE(prints(inspect({"--records", marker, first}), kFirstPart));
  folder.write("part-00001", read_file(saved("packed-none/part-00001")));
  EXPECT_TRUE(ends(inspect({folder.path()}), 1, {"mixes two saves"}));
}

TEST(ObjectFiles, EveryDamageIsAFaultAndPrintsNothing) {
  const TempDir folder;
  const std::string whole = read_file(saved("packed-none/part-00001"));
  Texts call{"--records", saved("packed-none/part-00000")};
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 1;
    call.push_back(folder.write("changed" + std::to_string(i), changed));
    call.push_back(folder.write("cut" + std::to_string(i), whole.substr(0, i)));
  }
  const Outcome outcome = inspect(call);
  EXPECT_TRUE(prints(outcome, kFirstPart, 1));
  EXPECT_TRUE(ends(outcome, 1, {" " + std::to_string(2 * whole.size()) + " faults"}));

  const std::string count("\x08\0\0\0\2", 5);
  const std::string miscounted = rewritten(whole, count, count.substr(0, 4) + '\3');
  EXPECT_TRUE(ends(inspect({folder.write("miscounted", miscounted)}), 1, {"holds 2 records"}));
}

TEST(ObjectFiles, AMissingPluginIsNoFault) {
  const TempDir folder;
  const std::string file = folder.write(
      "part", rewritten(read_file(saved("packed-none/part-00001")), "packed", "sacked"));
  EXPECT_TRUE(ends(inspect({file}), 0, {"records 2\n", "verified", "spark.faro.plugins"}));
  EXPECT_TRUE(prints(inspect({"--records", file}), "", 1));
}

}  // namespace
}  // namespace faro::test
