#include "compare/advice.h"

#include <gtest/gtest.h>

#include <string>
#include <thread>
#include <vector>

namespace faro::cli::compare {
namespace {

constexpr Link kFastLink{.bandwidth = 1e12};

// The speeds are in MB/s, and alike in both directions.
CodecResult measured(const std::string& codec, double low, double median, double high,
                     double ratio = 2) {
  const Spread speed{median * 1e6, low * 1e6, high * 1e6};
  return {{.codec = codec, .in_spark = codec != "rle"}, "", ratio, speed, speed};
}

std::string advised(const std::vector<CodecResult>& rows, const Link& link = kFastLink) {
  return advise(rows, link, {"lz4"}).best->choice.codec;
}

TEST(Advice, KeepsThePresentCodecWithinTheSpread) {
  const std::vector rows{measured("lz4", 400, 500, 700), measured("snappy", 600, 800, 900)};
  const Advice advice = advise(rows, kFastLink, {"lz4"});
  EXPECT_EQ(advice.best->choice.codec, "lz4");
  EXPECT_EQ(advice.best_in_spark, advice.best);
  EXPECT_EQ(advice.fastest->choice.codec, "snappy");
  EXPECT_EQ(advice.close, std::vector{advice.fastest});
  // Rounds may agree by chance.
  EXPECT_EQ(advised({measured("lz4", 500, 500, 500), measured("snappy", 550, 550, 550)}), "lz4");
}

TEST(Advice, SwitchesOnlyToACodecThatIsBeyondTheSpread) {
  EXPECT_EQ(advised({measured("lz4", 400, 500, 600), measured("snappy", 800, 900, 950)}), "snappy");
  EXPECT_EQ(advised({measured("lz4", 400, 500, 600), measured("snappy", 800, 900, 950),
                     measured("lzf", 300, 1000, 1100)}),
            "snappy");
  // On a slow link the ratio decides, and it has no spread.
  EXPECT_EQ(advised({measured("lz4", 400, 500, 600), measured("zstd", 100, 200, 300, 2.1)}, {1e3}),
            "zstd");
}

TEST(Advice, KeepsThePresentCodecForSparkIfOnlyAStrangerBeatsIt) {
  const std::vector rows{measured("lz4", 400, 500, 700), measured("snappy", 600, 800, 900),
                         measured("rle", 2000, 2100, 2200)};
  const Advice advice = advise(rows, kFastLink, {"lz4"});
  EXPECT_EQ(advice.best->choice.codec, "rle");
  EXPECT_EQ(advice.best_in_spark->choice.codec, "lz4");
}

TEST(Advice, NeverKeepsACodecThatFailed) {
  EXPECT_EQ(advised({{{.codec = "lz4"}, "it lost a byte"}, measured("lzf", 1, 2, 3)}), "lzf");
}

// A clock on the wall would give the waiting thread at least the other's time.
TEST(Advice, WaitingIsNotMeasured) {
  constexpr double kWork = 0.1;
  const Stopwatch waiting;
  std::thread([] {
    for (const Stopwatch working; working.seconds() < kWork;) {
    }
  }).join();
  EXPECT_LT(waiting.seconds(), kWork);
}

}  // namespace
}  // namespace faro::cli::compare
