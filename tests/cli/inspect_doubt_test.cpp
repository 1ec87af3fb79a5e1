// Bytes that can be read in more than one way, or not at all, and are whole all the same.

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "faro/base/buffer.h"
#include "faro/base/checksum.h"
#include "inspect_calls.h"

namespace faro::test {
namespace {

using namespace std::string_literals;

// Kryo's objects, with Spark's defaults unless the name says otherwise.
const std::string kTea = "\3\1te\xe1";
const std::string kLetter = "\3\1\x82k";
const std::string kTwoAndAHalf = "\x0a\0\0\0\0\0\0\4\x40"s;
const std::string kTwoAndAHalfSafe = "\x0a\x40\4\0\0\0\0\0\0"s;
const std::string kTrip = "\1\0field.Tri\xf0\1\7\0\0\0"s;

std::string pair_line(const std::string& key, const std::string& value) {
  return R"({"partition":0,"key":)" + key + R"(,"value":)" + value + "}\n";
}

class Doubt : public testing::Test {
 protected:
  // One map output as Spark lays it out, with a block for each partition.
  std::string shuffle_of(const Texts& blocks, bool checksums = true) {
    Buffer index;
    Buffer sums;
    std::uint64_t end = 0;
    index.append_le(end);
    for (const std::string& block : blocks) {
      index.append_le(swap_bytes(end += block.size()));
      sums.append_le(swap_bytes(std::uint64_t{adler32(as_bytes(block), 1)}));
    }
    const std::string name = std::to_string(++shuffles);
    folder.write(name + "/shuffle_0_0_0.data", join(blocks, ""));
    folder.write(name + "/shuffle_0_0_0.index", as_text(index.view()));
    if (checksums) folder.write(name + "/shuffle_0_0_0.checksum.ADLER32", as_text(sums.view()));
    return folder / name;
  }

  static void expect_question(const Outcome& outcome, const Texts& words) {
    EXPECT_TRUE(ends(outcome, 1, words));
    EXPECT_EQ(outcome.out, "");
  }

  TempDir folder;
  int shuffles = 0;
};

TEST_F(Doubt, AsksForTheByteOrderOfADouble) {
  const std::string safe = shuffle_of({kLetter + kTwoAndAHalfSafe});
  const std::string usual = shuffle_of({kLetter + kTwoAndAHalf});
  const std::string line = pair_line(R"("k")", "2.5");
  for (const std::string& shuffle : {safe, usual}) {
    expect_question(inspect({"--records", shuffle}), {"unsafe=false", "--properties-file"});
    EXPECT_TRUE(ends(inspect({shuffle}), 0, {"records 1\n"}));
  }
  expect_question(inspect({"--objects", safe + "/shuffle_0_0_0.data"}), {"unsafe=false"});
  expect_question(inspect({"--records", safe}, "serializer=kryo"), {"unsafe=false"});
  EXPECT_TRUE(prints(inspect({"--records", safe}, "kryo.unsafe=false"), line));
  EXPECT_TRUE(
      prints(inspect({"--records", safe}, "kryo.unsafe=true"), pair_line(R"("k")", "5.375E-321")));
  EXPECT_TRUE(prints(inspect({"--records", usual}, "serializer=kryo"), line));
  const auto with_file = [&](const char* text) {
    return inspect({"--records", usual, "--properties-file", folder.write("conf", text)});
  };
  EXPECT_TRUE(prints(with_file("spark.serializer kryo"), line));
  expect_question(with_file("spark.app.name x"), {"unsafe=false"});
}

TEST_F(Doubt, AsksWhetherReferencesWereTracked) {
  const std::string words = shuffle_of({kTea + kTea});
  expect_question(inspect({"--records", words}), {"referenceTracking=false"});
  EXPECT_TRUE(prints(inspect({"--records", words}, "kryo.referenceTracking=false"),
                     pair_line(R"("\u0001tea")", R"("\u0001tea")")));
  // A string of one letter has a length, which only one reading finds.
  EXPECT_TRUE(prints(inspect({"--records", shuffle_of({kTea + kLetter})}),
                     pair_line(R"("tea")", R"("k")")));
}

TEST_F(Doubt, AsksForTheClassesThatMoveAnId) {
  // The id 49 is Left, or Some after one registered class.
  const std::string shuffle = shuffle_of({kLetter + "\x33\1" + kLetter});
  expect_question(inspect({"--records", shuffle}), {"spark.kryo.classesToRegister"});
  EXPECT_TRUE(ends(inspect({"--records", shuffle}, "serializer=kryo"), 0, {"Left", "defaults"}));
  EXPECT_TRUE(ends(inspect({"--records", shuffle}, "kryo.classesToRegister=a.B"), 0, {"Some"}));
}

TEST_F(Doubt, GivesNoCountThatDependsOnTheSettings) {
  // (5, 7), or as varints two numbers and six nulls.
  const std::string shuffle = shuffle_of({"\2\5\0\0\0\2\7\0\0\0"s});
  EXPECT_TRUE(ends(inspect({shuffle}), 0, {"records unknown", "raw 10 bytes", "unsafe=false"}));
  EXPECT_TRUE(ends(inspect({shuffle}, "serializer=kryo"), 0, {"records 1\n"}));
  EXPECT_TRUE(prints(inspect({"--records", shuffle}, "serializer=kryo"), pair_line("5", "7")));
}

TEST_F(Doubt, TellsPairsOfNullsFromEmptyRows) {
  const std::string zeros(4, '\0');
  const std::string either = shuffle_of({zeros, ""});
  const std::string conf = folder.write("conf", "spark.serializer kryo");
  expect_question(inspect({"--records", either}), {"--dataframe", "spark.serializer=kryo"});
  expect_question(inspect({"--records", either, "--properties-file", conf}), {"--dataframe"});
  EXPECT_TRUE(ends(inspect({either}), 0, {"serializer unknown", "records unknown", "raw 4 bytes"}));
  EXPECT_TRUE(prints(inspect({"--records", either}, "serializer=kryo"),
                     pair_line("null", "null") + pair_line("null", "null")));
  EXPECT_TRUE(prints(inspect({"--records", either, "--dataframe"}, "serializer=kryo"),
                     "{\"partition\":0,\"row\":{\"bytes\":\"\"}}\n"));
  EXPECT_TRUE(ends(inspect({shuffle_of({zeros, zeros})}, "serializer=kryo"), 0,
                   {"DataFrame rows", "records 2\n"}));
  EXPECT_TRUE(ends(inspect({shuffle_of({zeros, kLetter + kLetter})}, "serializer=kryo"), 0,
                   {"serializer kryo", "records 3\n"}));
}

TEST_F(Doubt, AnUnknownClassIsNoFault) {
  const Texts blocks{kLetter + kLetter, kLetter + kTrip, kLetter + kTrip};
  for (const std::string settings : {"", "serializer=kryo", "kryo.registrator=com.example.Own"}) {
    EXPECT_TRUE(ends(inspect({shuffle_of(blocks)}, settings), 0,
                     {"ADLER32: verified", "records unknown", "raw 50 bytes", " 2 21 21 unknown\n",
                      settings.ends_with("Own") ? "com.example.Own" : "field.Trip"}));
  }
  EXPECT_TRUE(ends(inspect({shuffle_of(blocks, false)}), 0, {"field.Trip", "can go unnoticed"}));
  expect_question(inspect({"--records", shuffle_of(blocks)}), {"field.Trip", "not printed"});
  // A registered class with the id of Some, which it does not decode as.
  EXPECT_TRUE(ends(inspect({shuffle_of({kLetter + "\x32\1\2"})}), 0, {"--properties-file"}));
}

TEST_F(Doubt, DamageBehindAnUnknownClassIsAFault) {
  const std::string changed = shuffle_of({kLetter + kTrip, kLetter + kTrip});
  folder.write("1/shuffle_0_0_0.data", kLetter + kTrip + "\3\1\x82j" + kTrip);
  EXPECT_TRUE(ends(inspect({changed}), 1, {"partition 1", "FAILED for 1"}));

  const std::string block = run_faro({"compress"}, kLetter + kTrip).out;
  std::string damaged = block;
  damaged[30] ^= 1;
  EXPECT_TRUE(ends(inspect({shuffle_of({block, damaged}, false)}), 1, {"partition 1", "lz4"}));
  // No settings make a whole record of this.
  const std::string cut = kTea + kTwoAndAHalf.substr(0, 5);
  for (const bool checksums : {true, false})
    EXPECT_TRUE(ends(inspect({shuffle_of({cut}, checksums)}), 1, {"cut short"}));
}

}  // namespace
}  // namespace faro::test
