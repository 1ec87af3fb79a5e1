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

double seconds(const CodecResult* codec, const Link& link,
               double Spread::* round = &Spread::median) {
  return cpu_seconds(codec, link.cores, round) + stored(codec) / link.bandwidth;
}

// The smallest wins on a slow link. From there, the next winner is whichever faster one draws level
// first.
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

Advice advise(const std::vector<CodecResult>& codecs, const Link& link) {
  Rows rows;
  for (const CodecResult& codec : codecs) {
    if (codec.fault.empty()) rows.push_back(&codec);
  }
  if (rows.empty()) throw Error(ErrorCode::failed, "no codec that works is loaded");
  std::ranges::stable_sort(rows, {}, [&](const CodecResult* each) { return seconds(each, link); });
  Advice advice{.link = link, .best = rows.front(), .ranges = ranges_of(rows, link.cores)};
  for (const CodecResult* row : rows) {
    if (advice.best_in_spark == nullptr && row->choice.in_spark) advice.best_in_spark = row;
    if (row != advice.best &&
        seconds(row, link, &Spread::high) <= seconds(advice.best, link, &Spread::low)) {
      advice.close.push_back(row);
    }
  }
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
