// A few kilobytes of a codec's stream can hold a record of gigabytes.

#include <gtest/gtest.h>

#include <array>

#include "faro/serde/detail/json.h"
#include "fixtures.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

const std::string kObjectArray =
    "aced0005 75 72 0013 '[Ljava.lang.Object;' 90ce589f1073296c 02 0000 78 70";

Bytes repeated(const std::string& start, const std::string& part, std::size_t count) {
  Bytes stream = bytes(start);
  const Bytes one = bytes(part);
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::uint8_t byte : one) stream.push_back(byte);
  }
  return stream;
}

std::size_t count_within(const std::string& format, ByteView stream, std::size_t limit) {
  std::size_t records = 0;
  const std::array<std::size_t, 1> pieces{4096};
  decode(Plan(serializer(format), type_of<Value>(), Layout::objects, limit), stream, pieces,
         [&](void*) { ++records; });
  return records;
}

TEST(RecordLimit, StopsADecoderBeforeTheRecordEnds) {
  const std::pair<std::string, Bytes> cases[] = {
      {"java", repeated(kObjectArray + "7fffffff", "70", 5000)},
      {"java", repeated("aced0005 7c 000000007fffffff", "'x'", 70'000)},
      {"java", repeated("aced0005", "74 0001 'x'", 5000)},
      {"kryo", repeated("01 00 'java.util.ArrayLis' f4 01 ffffffff07", "00", 5000)},
      {"kryo", repeated("15 01 ffffffff07", "00", 70'000)}};
  for (const auto& each : cases) {
    EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"limit of 64"},
                           [&] { count_within(each.first, each.second, 64 * kKiB); }));
  }
}

TEST(RecordLimit, IsForEachRecord) {
  EXPECT_EQ(count_within("java", repeated("aced0005", "74 0001 'x' 79", 50'000), 16 * kKiB),
            50'000U);
  EXPECT_EQ(count_within("kryo", repeated("", "03 01 82 'x'", 50'000), 16 * kKiB), 50'000U);
}

TEST(RecordLimit, CountsTheCopiesOfWhatIsShared) {
  Bytes stream = repeated("01 00 'java.util.ArrayLis' f4 01 64   03 01 c1 10", "'x'", 1024);
  for (int i = 1; i < 100; ++i) stream.insert(stream.end(), {0x03, 0x03});
  EXPECT_EQ(count_within("kryo", stream, 128 * kKiB), 1U);
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"expand"},
                         [&] { count_within("kryo", stream, 64 * kKiB); }));
}

TEST(JsonLimit, HoldsForAllThatGrowsInPrint) {
  const Value named = Value::object(std::string(500, 'C'), {});
  for (const Value& value :
       {Value::list(std::vector<Value>(100, named)), Value(std::string(5000, '\1')),
        Value::of(Bytes(6000)), Value::of(std::vector<bool>(5000))}) {
    std::string out;
    EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"as JSON"},
                           [&] { detail::append_json(out, type_of<Value>(), &value, 10'000); }));
    EXPECT_LT(out.size(), 11'000U);
  }
}

TEST(RecordLimit, IsOnInInspect) {
  const TempDir folder;
  Bytes stream = bytes(kObjectArray + "00800000");
  stream.resize(stream.size() + 0x800000, 0x70);
  const Outcome outcome =
      run_faro({"inspect", "--objects", folder.write("nulls", std::string(as_text(stream)))});
  EXPECT_NE(outcome.status, 0);
  EXPECT_NE(outcome.err.find("limit of 128"), std::string::npos) << outcome.err;
}

}  // namespace
}  // namespace faro::test
