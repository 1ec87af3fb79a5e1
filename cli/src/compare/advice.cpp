#include "compare/advice.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace faro::cli::compare {
namespace {

using Rows = std::vector<const CodecResult*>;

// These are all for one raw byte.
double stored(const CodecResult* codec) { return 1 / codec->ratio; }

double cpu_seconds(const CodecResult* codec, std::size_t cores,
                   double Spread::* round = &Spread::median) {
  return (1 / (codec->compress.*round) + 1 / (codec->decompress.*round)) /
         static_cast<double>(cores);
}

double seconds(const CodecResult* codec, const Link& link) {
  return cpu_seconds(codec, link.cores) + stored(codec) / link.bandwidth;
}

// Runs differ by more than the rounds of one run do, so each spread is widened by this share.
constexpr double kDrift = 0.1;

// Whether a choice wins even with its worst round against the other's best. A ratio is exact, and
// has no spread.
bool clearly_beats(const CodecResult* codec, const CodecResult* other, const Link& link) {
  const auto seconds_in = [&](const CodecResult* each, double Spread::* round, double factor) {
    return factor * cpu_seconds(each, link.cores, round) + stored(each) / link.bandwidth;
  };
  return seconds_in(codec, &Spread::low, 1 + kDrift) < seconds_in(other, &Spread::high, 1 - kDrift);
}

// The rows are in the order of their times. Null if there is none.
const CodecResult* best_of(const Rows& rows, const CodecResult* present, const Link& link) {
  const bool can_stay = std::ranges::find(rows, present) != rows.end();
  for (const CodecResult* row : rows) {
    if (!can_stay || row == present || clearly_beats(row, present, link)) return row;
  }
  return nullptr;
}

// On a slow link, the codec with the smallest output wins. As the bandwidth grows, the next winner
// is the first faster codec to equal its time.
std::vector<Range> ranges_of(const Rows& rows, std::size_t cores) {
  const CodecResult* next = std::ranges::min(rows, {}, [&](const CodecResult* each) {
    return std::pair(stored(each), cpu_seconds(each, cores));
  });
  std::vector<Range> ranges;
  for (double from = 0; next != nullptr;) {
    Range range{std::exchange(next, nullptr), from, std::numeric_limits<double>::infinity()};
    for (const CodecResult* other : rows) {
      const double saved = cpu_seconds(range.winner, cores) - cpu_seconds(other, cores);
      if (saved <= 0) continue;
      const double level = (stored(other) - stored(range.winner)) / saved;
      if (level >= range.to) continue;
      range.to = level;
      next = other;
    }
    if (range.to <= from) continue;
    ranges.push_back(range);
    from = range.to;
  }
  return ranges;
}

}  // namespace

double seconds_per_gb(const CodecResult& codec, const Link& link) {
  return 1e9 * seconds(&codec, link);
}

Advice advise(const std::vector<CodecResult>& codecs, const Link& link,
              const std::set<std::string>& in_use) {
  Rows rows;
  for (const CodecResult& codec : codecs) {
    if (codec.fault.empty()) rows.push_back(&codec);
  }
  if (rows.empty()) throw Error(ErrorCode::failed, "no codec that works is loaded");
  std::ranges::stable_sort(rows, {}, [&](const CodecResult* each) { return seconds(each, link); });
  Advice advice{.link = link, .fastest = rows.front(), .ranges = ranges_of(rows, link.cores)};
  const auto present = std::ranges::find_if(rows, [&](const CodecResult* row) {
    return row->choice.configured && in_use.contains(row->choice.codec);
  });
  if (present != rows.end()) advice.present = *present;
  advice.best = best_of(rows, advice.present, link);
  for (const CodecResult* row : rows) {
    if (row != advice.best && !clearly_beats(advice.best, row, link)) advice.close.push_back(row);
  }
  std::erase_if(rows, [](const CodecResult* row) { return !row->choice.in_spark; });
  advice.best_in_spark =
      advice.best->choice.in_spark ? advice.best : best_of(rows, advice.present, link);
  return advice;
}

const SerializerResult* smaller_serializer(const SerializerResults& results) {
  const auto writer = std::ranges::find(results.rows, results.writer, &SerializerResult::name);
  if (writer == results.rows.end() || !writer->obstacle.empty()) return nullptr;
  const SerializerResult* smallest = nullptr;
  double least = 0.9 * writer->stored_bytes;
  for (const SerializerResult& row : results.rows) {
    const bool usable = row.obstacle.empty() && (!results.by_spark || !row.spark_class.empty());
    if (!usable || row.stored_bytes >= least) continue;
    smallest = &row;
    least = row.stored_bytes;
  }
  return smallest;
}

}  // namespace faro::cli::compare
