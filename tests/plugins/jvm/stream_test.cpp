#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "fixtures.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

constexpr std::array<std::size_t, 1> kSingleBytes{1};

struct Sample {
  std::string name;
  std::string format;
  Bytes stream;
  Texts lines;
};

Texts lines_of(const std::string& path) { return split_list(read_file(source_path(path)), '\n'); }

// A line of the index is only quoted words: stream, NAME, expected, NAME, conf, and the settings.
std::vector<Sample> reference_samples() {
  std::vector<Sample> samples;
  for (const std::string& line : lines_of("tests/vectors/serde/index.jsonl")) {
    Texts words = split_list(line, '"');
    std::erase_if(words, [](const std::string& word) { return word.size() < 3; });
    Sample sample{words[1], words[6] + " registrator=example", vector_file(words[1])};
    for (std::size_t i = 7; i < words.size(); i += 2) {
      sample.format += " " + words[i] + "=" + words[i + 1];
    }
    for (const std::string& expected : lines_of("tests/vectors/serde/" + words[3])) {
      const std::size_t start = expected.find("\"value\":") + 8;
      sample.lines.push_back(expected.substr(start, expected.size() - start - 1));
    }
    samples.push_back(sample);
  }
  return samples;
}

Sample sample_of(const std::string& name, const std::string& variant, const std::string& format) {
  const std::string path = "tests/plugins/jvm/streams/" + name + ".";
  return {name + "." + variant, format,
          to_bytes(as_bytes(read_file(source_path(path + variant + ".bin")))),
          lines_of(path + variant.substr(0, 4) + ".jsonl")};
}

std::vector<Sample> custom_samples() {
  return {sample_of("custom", "kryo", "kryo"),
          sample_of("custom", "kryo-safe", "kryo unsafe=false"),
          sample_of("custom", "kryo-noref", "kryo referenceTracking=false"),
          sample_of("custom", "kryo-registered",
                    "kryo classesToRegister=java.util.UUID,java.math.BigDecimal,java.sql.Timestamp,"
                    "java.sql.Date,java.sql.Time,java.net.URI,scala.Symbol,scala.math.BigDecimal")};
}

std::vector<Sample> all_samples() {
  std::vector<Sample> samples = reference_samples();
  const std::pair<std::string, std::string> variants[] = {
      {"java", "java"},
      {"kryo", "kryo"},
      {"kryo-safe", "kryo unsafe=false"},
      {"kryo-noref", "kryo referenceTracking=false"},
      {"kryo-registered",
       "kryo classesToRegister=java.util.LinkedList,scala.Tuple4,scala.collection.immutable.Nil$"}};
  for (const auto& [variant, format] : variants) {
    samples.push_back(sample_of("library", variant, format));
  }
  for (const Sample& sample : custom_samples()) samples.push_back(sample);
  return samples;
}

TEST(SparkStreams, DecodeToTheirJsonAndAreWrittenBack) {
  const std::vector<Sample> samples = all_samples();
  EXPECT_EQ(samples.size(), 38U);
  for (const Sample& sample : samples) {
    SCOPED_TRACE(sample.name);
    const Serializer format = serializer(sample.format);
    EXPECT_EQ(read_json(format, sample.stream), sample.lines);
    EXPECT_EQ(read_json(format, sample.stream, kSingleBytes), sample.lines);
    const std::vector<Value> values = read<Value>(format, sample.stream);
    EXPECT_TRUE(read<Value>(format, write(format, values)) == values);
  }
}

TEST(SparkStreams, OfClassesWithSerializersOfTheirOwnAreWrittenBackExactly) {
  for (const Sample& sample : custom_samples()) {
    const Serializer format = serializer(sample.format);
    EXPECT_EQ(write(format, read<Value>(format, sample.stream)), sample.stream) << sample.name;
  }
}

struct Instant {
  std::int64_t seconds = 0;
  std::int32_t nanos = 0;
};
FARO_RECORD(Instant, "java.time.Instant", seconds, nanos);

TEST(SparkStreams, OfSuchAClassFillARecordWithItsFields) {
  const Serializer format = serializer("kryo unsafe=false");
  const std::vector<Instant> instants{{1'700'000'000, 5}};
  const Bytes stream = bytes("01 00 'java.time.Instan' f4 01 80e2cfaa06 05");
  EXPECT_EQ(write(format, instants), stream);
  EXPECT_TRUE(read<Instant>(format, stream) == instants);
}

TEST(SparkStreams, GiveTheSameValuesInBothFormats) {
  const Serializer java = serializer("java");
  const Serializer kryo = serializer("kryo registrator=example");
  for (const std::string name : {"boxed", "strings", "arrays", "objects", "graph"}) {
    SCOPED_TRACE(name);
    const std::vector<Value> values = read<Value>(java, vector_file(name + ".java.bin"));
    EXPECT_TRUE(read<Value>(kryo, vector_file(name + ".kryo.bin")) == values);
    EXPECT_EQ(write(kryo, values), vector_file(name + ".kryo.bin"));
  }
}

TEST(SparkStreams, SurviveAnyChunkingAndDamage) {
  std::vector<Sample> samples = all_samples();
  std::erase_if(samples, [](const Sample& sample) { return sample.stream.size() > 5000; });
  EXPECT_TRUE(rc::check([&](std::uint8_t first_piece, std::uint8_t second_piece) {
    const std::array<std::size_t, 2> pieces{first_piece + 1U, second_piece + 1U};
    const auto any = [](std::size_t limit) {
      return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit));
    };
    const Sample& sample = samples[any(samples.size())];
    const Serializer format = serializer(sample.format);
    RC_ASSERT(read_json(format, sample.stream, pieces) == sample.lines);

    // Damage is an error or gives other values, and the chunking makes no difference to that.
    const auto outcome = [&](ByteView stream, std::span<const std::size_t> sizes) -> Texts {
      try {
        return read_json(format, stream, sizes);
      } catch (const Error& error) {
        RC_ASSERT(error.code() == ErrorCode::bad_data || error.code() == ErrorCode::unsupported);
        return {error.what()};
      }
    };
    for (int round = 0; round < 5; ++round) {
      Bytes damaged = sample.stream;
      damaged[any(damaged.size())] = static_cast<std::uint8_t>(any(256));
      RC_ASSERT(outcome(damaged, pieces) == outcome(damaged, {}));
    }
    const Texts cut = outcome(ByteView(sample.stream).first(any(sample.stream.size())), pieces);
    if (!std::equal(cut.begin(), cut.end(), sample.lines.begin())) {
      RC_ASSERT(cut[0].find("cut short") != std::string::npos);
    }
  }));
}

// The general path, by way of Values, is the model for the fast one.
TEST(Pairs, RoundTripInAnyChunking) {
  using Pair = std::pair<std::string, std::int64_t>;
  const Texts alphabet{"a", "Z", "q", " ", std::string(1, '\0'), "é", "主", "😧"};
  EXPECT_TRUE(rc::check([&](const std::vector<std::int64_t>& numbers, std::uint8_t piece) {
    std::vector<Pair> pairs;
    std::vector<Value> values;
    for (const std::int64_t number : numbers) {
      auto bits = static_cast<std::uint64_t>(number);
      const std::size_t letters = bits % 3 == 0 ? alphabet.size() : 4;
      std::string key;
      for (std::size_t left = bits % 71; left > 0; --left) key += alphabet[(bits /= 3) % letters];
      pairs.emplace_back(key, number);
      values.insert(values.end(), {key, number});
    }
    const std::array<std::size_t, 1> pieces{piece + 1U};
    for (const std::string& name : all_formats()) {
      const Serializer format = serializer(name);
      const Bytes stream = write(format, pairs, Layout::key_value);
      RC_ASSERT(stream == write(format, values));
      RC_ASSERT((read<Pair>(format, stream, Layout::key_value, pieces) == pairs));
    }
  }));
}

constexpr std::string_view kLongClass =
    "72 000e 'java.lang.Long' 3b8be490cc8f23df 02 0001 'J' 0005 'value' 78 70";

TEST(JavaStreams, FollowReferencesAndResetsBetweenObjects) {
  using Pair = std::pair<std::string, std::int64_t>;
  const Serializer java = serializer("java");
  // It starts as faro writes it, so the fast path has to hand over. Long is handle 1 and 7 is 3.
  Bytes stream = write(java, std::vector<Pair>{{"a", 7}, {"b", 8}}, Layout::key_value);
  const Bytes more = bytes(fmt::format(
      "71 007e0004 71 007e0003   74 0001 'c' 79 79 73 {} 0000000000000009   74 0001 'd' 71 007e0001"
      "79",
      kLongClass));
  stream.insert(stream.end(), more.begin(), more.end());
  const std::vector<Pair> expected{{"a", 7}, {"b", 8}, {"b", 7}, {"c", 9}, {"d", 9}};
  EXPECT_EQ(read<Pair>(java, stream, Layout::key_value), expected);
  EXPECT_EQ(read<Pair>(java, stream, Layout::key_value, kSingleBytes), expected);
}

TEST(JavaStreams, MayHavePrimitivesOutsideAnyObject) {
  const Serializer java = serializer("java");
  const Bytes stream = bytes("aced0005 77 02 0007 74 0001 'a' 79 7a 00000001 ff");
  const Texts expected{R"({"bytes":"0007"})", R"("a")", R"({"bytes":"ff"})"};
  EXPECT_EQ(read_json(java, stream), expected);
  EXPECT_EQ(read_json(java, stream, kSingleBytes), expected);
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"byte 4", "primitives"},
                         [&] { read<std::string>(java, stream); }));
}

TEST(JavaStreams, ResetAsOftenAsTheSettingSays) {
  const std::vector<Value> nulls(3);
  const auto written = [&](const std::string& period) {
    return write(serializer("java spark.serializer.objectStreamReset=" + period), nulls);
  };
  EXPECT_EQ(written("2"), bytes("aced0005 79 70 70 79 70"));
  EXPECT_EQ(written("-1"), bytes("aced0005 79 70 70 70"));
}

TEST(BadStreams, GiveTheOffsetAndTheCause) {
  const std::string list =
      "aced0005 73 72 0013 'java.util.ArrayList' 7881d21d99c7619d 03 0001 'I' 0004 'size' 78 70";
  const std::array<std::string, 4> cases[] = {
      {"java", "'text'", "byte 0", "ac ed"},
      {"java", "aced", "byte 0", "cut short"},
      {"java", "aced0005 70 aced0005", "byte 5", "do not concatenate"},
      {"java", "aced0005 74 0001 'a' 79 71 007e0000", "byte 9", "0x7e0000"},
      {"java", "aced0005 74 0002 c328", "byte 4", "malformed character"},
      {"java", "aced0005 7b", "byte 4", "JVM failed"},
      {"java", "aced0005 73 70", "byte 4", "expected a class"},
      {"java", "aced0005 73 72 0001 'A' 0000000000000000 02 0000 78 71 007e0000", "byte 4",
       "parent"},
      {"java", "aced0005 7c 000000007fffffff 'x'", "byte 4", "cut short"},
      {"java", "aced0005 7c 7fffffffffffffff", "byte 4", "limit"},
      {"java", "aced0005 75 72 0002 '[J' 0000000000000000 02 0000 78 70 7fffffff", "byte 4",
       "cut short"},
      {"java", "aced0005 75 72 0003 '[[J' 0000000000000000 02 0000 78 70 7fffffff 70", "byte 4",
       "cut short"},
      {"java", list + "7fffffff 77 04 7fffffff 70 78", "byte 59", "size"},
      {"java", list + "00000001 77 04 00000001 79", "byte 57", "0x79"},
      {"kryo", "00 05 02", "byte 1", "boolean"},
      {"kryo", "03 05", "byte 0", "referenceTracking"},
      {"kryo", "ff ff ff ff ff", "byte 0", "varint"},
      {"kryo", "01 03", "byte 0", "name number 3"},
      {"kryo", "15 01 8080808008 00", "byte 0", "cut short"},
      {"kryo", "15 01 ffffffff0f", "byte 0", "limit"},
      {"kryo", "1c 01 8080808008 00", "byte 0", "cut short"},
      {"kryo", "03 01 ff ffffff0f 'x'", "byte 0", "cut short"},
      {"kryo unsafe=false", "18 01 8080808008 00", "byte 0", "cut short"},
      {"kryo", "01 00 'a' 00 e2", "byte 0", "no class can have the name"},
      {"java", "aced0005 73 72 0001 'A' 0000000000000000 02 0000 00", "byte 4", "malformed"},
      {"kryo", "73 01 80", "java.net.URI", "no content"},
      {"kryo registrationRequired=true", "01 00 'java.util.HashMa' f0 01 00000000",
       "java.util.HashMap", "registrationRequired"},
      {"kryo registrator=example.Registrator", "33 01 09", "example.Color", "ordinal 8"}};
  for (const auto& each : cases) {
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {each[2], each[3]}, [&] {
      read_json(serializer(each[0]), bytes(each[1]));
    })) << each[1];
  }
}

TEST(UnreadableClasses, AreNotCalledDamage) {
  const std::string type = "aced0005 73 72 0001 'A' 0000000000000000";
  const std::array<std::string, 4> cases[] = {
      {"kryo", "00 01 00 'example.Poin' f4 01", "byte 1", "class example.Point"},
      {"kryo", "2e 01", "id 44", "classesToRegister"},
      {"kryo", "a0 1f 01", "id 3998", "spark.kryo.registrator"},
      {"kryo classesToRegister=a.B", "2e 01", "class a.B", "spark.kryo.registrator"},
      {"kryo", "76 01", "java.util.Locale", "java serializer"},
      {"kryo", "01 00 'java.util.OptionalIn' f4 01", "java.util.OptionalInt", "java serializer"},
      {"kryo", "2f 01 00000000", "id 45", "classesToRegister"},
      {"kryo", "30 01 01070000", "id 46", "classesToRegister"},
      {"java", type + "02 0000 74 0000 78 70", "byte 4", "annotations"},
      {"java", type + "04 0000 78 70 00", "byte 4", "version 1"},
      {"java", type + "03 0001 'L' 0001 'x' 74 0003 'LA;' 78 70 77 01 00 78", "A",
       "defaultWriteObject"}};
  for (const auto& each : cases) {
    EXPECT_TRUE(fails_with(ErrorCode::unsupported, {each[2], each[3]}, [&] {
      read_json(serializer(each[0]), bytes(each[1]));
    })) << each[1];
  }
}

TEST(BadStreams, GiveTheRecordsBeforeTheFault) {
  std::size_t records = 0;
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"byte 6"}, [&] {
    decode(Plan(serializer("java"), type_of<Value>()), bytes("aced0005 70 70 00"), {},
           [&](void*) { ++records; });
  }));
  EXPECT_EQ(records, 2U);
}

TEST(Values, NestToTheLimitOnASmallStack) {
  std::string tape;
  for (int i = 0; i < FARO_VALUE_MAX_DEPTH; ++i) tape += {FARO_VALUE_LIST, 0, 1};
  std::vector<Value> deep(1);
  deep[0].assign(as_bytes(tape + '\0'));
  on_small_stack([&] {
    for (const std::string& name : all_formats()) {
      EXPECT_TRUE(read<Value>(serializer(name), write(serializer(name), deep)) == deep) << name;
    }
    Bytes tuples;
    for (int i = 0; i < 100'000; ++i) tuples.insert(tuples.end(), {0x47, 0x01});
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"10000 levels"},
                           [&] { read_json(serializer("kryo"), tuples); }));
  });
}

TEST(Values, ThatCannotBeWrittenBackSayWhy) {
  const Serializer java = serializer("java");
  const Serializer kryo = serializer("kryo");
  const std::vector<Value> graph = read<Value>(java, vector_file("graph.java.bin"));
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"example.Segment", "registrator"},
                         [&] { write(kryo, graph); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"cycle", "referenceTracking"}, [&] {
    write(serializer("kryo registrator=example referenceTracking=false"), graph);
  }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"example.Point", "x, y"}, [&] {
    write(serializer("kryo registrator=example"),
          std::vector{Value::object("example.Point", {{"x", 1}})});
  }));
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"scala.Some", "serialVersionUID"},
                         [&] { write(java, read<Value>(kryo, bytes("32 01 00"))); }));
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"immutable.Vector"},
                         [&] { write(java, read<Value>(kryo, bytes("35 01 00000000"))); }));
}

TEST(ExampleRegistrator, BuildsOutsideTheTreeAndLoadsByConfigAlone) {
  const TempDir folder;
  const std::string source = read_file(source_path("examples/registrator/registrator.cpp"));
  EXPECT_LT(std::ranges::count(source, '\n'), 100);
  const Outcome built =
      run({FARO_CXX, "-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden",
           folder.write("registrator.cpp", source), "-o", folder / "registrator.so",
           "-I" + source_path("base/include"), "-I" + source_path("registry/include"),
           "-I" + source_path("serde/include"), "-L" + build_path("lib"), "-lfaro_kit",
           "-lfaro_jvm", "-lfaro_base_static", "-lsimdjson", "-lfmt", "-Wl,--exclude-libs,ALL"});
  ASSERT_EQ(built.status, 0) << built.err;

  Conf conf;
  conf.set("spark.faro.plugins", folder / "registrator.so")
      .set("spark.serializer", "kryo")
      .set("spark.kryo.registrator", "example.Registrator");
  EXPECT_EQ(read_json({Registry().load(conf), conf}, vector_file("objects.kryo-registered.bin")),
            read_json(serializer("java"), vector_file("objects.java.bin")));
}

}  // namespace
}  // namespace faro::test
