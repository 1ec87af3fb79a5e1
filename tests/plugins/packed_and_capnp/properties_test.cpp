#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <optional>

#include "faro/base/text.h"
#include "faro/serde/type_text.h"
#include "rows.h"

namespace faro::test {
namespace {

/// Rows of a type, and their stream.
struct Sample {
  Sample(const std::string& serializer, unsigned seed, std::size_t count,
         const std::string& wanted = "")
      : random(seed),
        text(wanted.empty() ? random_type(random) : wanted),
        parsed(text),
        plan(serializer_of(serializer), parsed.type()),
        rows(random_rows(parsed.type(), count, random)),
        lines(lines_of(parsed.type(), rows.data(), count)),
        ends(count),
        stream(encode_rows(plan, rows.data(), count, ends.data())) {}

  std::minstd_rand random;
  std::string text;
  ParsedType parsed;
  Plan plan;
  Objects rows;
  Lines lines;
  std::vector<std::size_t> ends;
  std::string stream;
};

unsigned any_seed() {
  return *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<unsigned>()));
}

/// Nothing if the stream is refused, which must be as bad data and with an offset.
std::optional<Lines> try_decode(const Plan& plan, std::string_view stream) {
  try {
    return decode_lines(plan, stream);
  } catch (const Error& error) {
    RC_ASSERT(error.code() == ErrorCode::bad_data);
    RC_ASSERT(std::string(error.what()).find("at byte") != std::string::npos);
    return std::nullopt;
  }
}

class AnyType : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, AnyType, testing::Values("packed", "capnp"),
                         [](const auto& named) { return named.param; });

TEST_P(AnyType, ComesBackHoweverTheStreamIsCut) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& pieces) {
    for (int round = 0; round < 4; ++round) {
      const Sample sample(GetParam(), any_seed(), 12);
      RC_LOG() << sample.text << '\n';
      RC_ASSERT(decode_lines(sample.plan, sample.stream, pieces) == sample.lines);
    }
  }));
}

TEST_P(AnyType, HasRecordsThatCanBeMoved) {
  EXPECT_TRUE(rc::check([] {
    const Sample sample(GetParam(), any_seed(), 8);
    RC_LOG() << sample.text;
    std::size_t start = 0;
    for (std::size_t i = 0; i < sample.ends.size(); start = sample.ends[i++]) {
      RC_ASSERT(sample.ends[i] > start);
      RC_ASSERT(encode_rows(sample.plan, sample.rows.at(i), 1) ==
                sample.stream.substr(start, sample.ends[i] - start));
    }
    RC_ASSERT(start == sample.stream.size());
  }));
}

TEST_P(AnyType, IsRefusedWhenCutInsideARecord) {
  EXPECT_TRUE(rc::check([] {
    Sample sample(GetParam(), any_seed(), 4);
    RC_LOG() << sample.text;
    const std::size_t size = 1 + sample.random() % sample.stream.size();
    const bool whole = std::binary_search(sample.ends.begin(), sample.ends.end(), size);
    RC_ASSERT(try_decode(sample.plan, sample.stream.substr(0, size)).has_value() == whole);
  }));
}

TEST_P(AnyType, IsReadOrRefusedWhenDamaged) {
  EXPECT_TRUE(rc::check([] {
    Sample sample(GetParam(), any_seed(), 4);
    RC_LOG() << sample.text;
    for (int round = 0; round < 30; ++round) {
      std::string stream = sample.stream;
      const std::size_t at = sample.random() % stream.size();
      stream[at] =
          static_cast<char>(round % 2 == 0 ? sample.random() : stream[at] ^ 1 << round % 8);
      const std::optional<Lines> lines = try_decode(sample.plan, stream);
      if (!lines) continue;
      // The records before the damage are as they were.
      const auto before =
          std::upper_bound(sample.ends.begin(), sample.ends.end(), at) - sample.ends.begin();
      RC_ASSERT(std::ssize(*lines) > before);
      RC_ASSERT(std::equal(lines->begin(), lines->begin() + before, sample.lines.begin()));
    }
  }));
}

TEST_P(AnyType, ComesBackInLongBatches) {
  for (const char* type :
       {"string", "tuple<string,i32>", "tuple<string,i64>", "tuple<string,bytes>",
        "tuple<i32,string>", "tuple<i64,string>", "tuple<i64,list<i64>>", "tuple<i64,f64>",
        "tuple<i8,i64,bool>", "tuple<string,i16,optional<f64>,string>", "list<string>", "null",
        "tuple<string,null,bool,list<bool>>"}) {
    const Sample sample(GetParam(), 1, 700, type);
    EXPECT_EQ(decode_lines(sample.plan, sample.stream, {}, 600), sample.lines) << type;
    EXPECT_EQ(decode_lines(sample.plan, sample.stream, {0, 40, 3}), sample.lines) << type;
    EXPECT_EQ(sample.ends.back(), sample.stream.size()) << type;
  }
}

TEST(AnyTypeText, IsTheSameOnceParsedAndWritesTheSameBytes) {
  EXPECT_TRUE(rc::check([] {
    for (const char* name : {"packed", "capnp"}) {
      const Sample sample(name, any_seed(), 4);
      const std::string text = type_text(sample.parsed.type());
      const ParsedType again(text);
      RC_ASSERT(type_text(again.type()) == text);
      RC_ASSERT(decode_lines(Plan(serializer_of(name), again.type()), sample.stream) ==
                sample.lines);
    }
  }));
}

TEST(AnyTypeText, IsParsedOrRefusedWhenDamaged) {
  EXPECT_TRUE(rc::check([] {
    std::minstd_rand random(any_seed());
    const std::string whole = random_type(random);
    for (int round = 0; round < 20; ++round) {
      std::string text = whole;
      text.replace(random() % text.size(), random() % 3, whole, random() % whole.size(),
                   random() % 9);
      RC_LOG() << text << '\n';
      std::optional<ParsedType> parsed;
      try {
        parsed.emplace(text);
      } catch (const Error& error) {
        RC_ASSERT(error.code() == ErrorCode::bad_data);
        continue;
      }
      RC_ASSERT(type_text(ParsedType(type_text(parsed->type())).type()) ==
                type_text(parsed->type()));
    }
  }));
}

// With segments this small, most of the tool's pointers are far.
TEST(CapnpTool, ReadsAndRewritesAnyType) {
  for (unsigned seed = 1; seed <= 60; ++seed) {
    const Sample sample("capnp", seed * 7919, 3);
    const std::string schema = sample.plan.schema();
    const std::string text = convert("binary:text", schema, sample.stream);
    const std::string stream = convert("text:binary", schema, text, "--segment-size=6");
    EXPECT_EQ(decode_lines(sample.plan, stream, {100}), sample.lines) << schema << text;
  }
}

TEST(CapnpTool, FindsEachFieldInAnyOrderOfSizes) {
  const Lines kinds{"bool", "u8", "u16", "u32", "u64", "bool"};
  std::minstd_rand random(1);
  for (int round = 0; round < 20; ++round) {
    std::string type = "tuple<null";
    for (int i = 0; i < 24; ++i) type += "," + kinds[random() % kinds.size()];
    const Sample sample("capnp", 1, 8, type + ">");
    std::string expected;
    for (const std::string& line : sample.lines) {
      const Lines values = split_list(line.substr(1, line.size() - 2));
      expected += "(item0 = void";
      for (std::size_t i = 1; i < values.size(); ++i) {
        expected += ", item" + std::to_string(i) + " = " + values[i];
      }
      expected += ")\n";
    }
    EXPECT_EQ(convert("binary:text", sample.plan.schema(), sample.stream), expected) << type;
  }
}

}  // namespace
}  // namespace faro::test
