#include "compare/serializers.h"

#include <fmt/core.h>

#include <algorithm>

#include "compare/choices.h"
#include "compare/records.h"
#include "faro/shuffle/batch.h"

namespace faro::cli::compare {
namespace {

constexpr std::size_t kMostShuffles = 4;
constexpr double kSecondsForRounds = 0.25;

/// Writes records and reads them back, in the blocks that they came in.
class RecordTrip {
 public:
  RecordTrip(const Plan& plan, const Records& records)
      : records_(records),
        encoder_(plan),
        decoder_(plan),
        // With room for a record too many.
        copies_(plan.type(), records.count() + 1) {}

  void encode() {
    bytes_.clear();
    ends_.clear();
    std::size_t next = 0;
    for (const std::size_t end : records_.block_ends) {
      bytes_.append(encoder_.plan().serializer().header());
      for (; next < end; next = std::min(end, next + kMaxBatch)) {
        encoder_.encode(records_.objects.at(next), std::min(kMaxBatch, end - next), bytes_);
      }
      ends_.push_back(bytes_.size());
    }
  }

  void decode() {
    std::size_t next = 0;
    for (std::size_t i = 0; i < ends_.size(); ++i) {
      ByteView input = block(i);
      next = decode_into(decoder_, input, copies_, next);
      if (next != records_.block_ends[i]) {
        throw Error(ErrorCode::failed, "another number of records came back");
      }
      decoder_.finish(input);
    }
  }

  void expect(const std::vector<std::string>& json) const {
    for (std::size_t i = 0; i < json.size(); ++i) {
      if (faro::to_json(records_.type.type(), copies_.at(i)) == json[i]) continue;
      throw Error(ErrorCode::failed, "a record came back changed");
    }
  }

  std::size_t raw_bytes() const { return bytes_.size(); }
  std::size_t stored_bytes(const Codec& codec) const {
    Compressor compressor(codec);
    Buffer stored;
    for (std::size_t i = 0; i < ends_.size(); ++i) compressor.end(block(i), stored);
    return stored.size();
  }

 private:
  ByteView block(std::size_t index) const {
    return bytes_.view().first(ends_[index]).subspan(index == 0 ? 0 : ends_[index - 1]);
  }

  const Records& records_;
  Encoder encoder_;
  Decoder decoder_;
  Objects copies_;
  Buffer bytes_;
  std::vector<std::size_t> ends_;
};

// In records a second.
Spread speed_of(RecordTrip& trip, void (RecordTrip::*step)(), double records) {
  std::vector<double> speeds;
  const Stopwatch all;
  while (speeds.size() < kRounds && (speeds.size() < 2 || all.seconds() < kSecondsForRounds)) {
    const Stopwatch round;
    double done = 0;
    do {
      (trip.*step)();
      done += records;
    } while (round.seconds() < kShortestRound);
    speeds.push_back(done / round.seconds());
  }
  return spread_of(speeds);
}

SerializerResult measure(const Call& call, const std::string& name, const Records& records,
                         const std::vector<std::string>& json, const Codec& codec) {
  SerializerResult result{name,
                          spark_class_of(*call.registry.find(ComponentKind::serializer, name))};
  const Serializer& writer = records.plan.serializer();
  try {
    const Plan plan(name == writer.name() ? writer : Serializer(call.registry, call.conf, name),
                    records.type.type(), records.plan.layout());
    RecordTrip trip(plan, records);
    trip.encode();
    trip.decode();
    trip.expect(json);
    const auto count = static_cast<double>(records.count());
    result.raw_bytes = static_cast<double>(trip.raw_bytes()) / count;
    result.stored_bytes = static_cast<double>(trip.stored_bytes(codec)) / count;
    result.encode = speed_of(trip, &RecordTrip::encode, count);
    result.decode = speed_of(trip, &RecordTrip::decode, count);
  } catch (const Error& error) {
    result.obstacle = error.what();
  }
  return result;
}

SerializerResults measure_all(const Call& call, const ShuffleSample& shuffle, const Codec& codec) {
  try {
    const Records records = decode_records(call, shuffle);
    std::vector<std::string> json(records.count());
    for (std::size_t i = 0; i < json.size(); ++i) {
      json[i] = faro::to_json(records.type.type(), records.objects.at(i));
    }
    SerializerResults results{.shuffle = shuffle.name,
                              .by_spark = !shuffle.sidecar,
                              .writer = records.plan.serializer().name(),
                              .type = type_text(records.type.type()),
                              .records = records.count()};
    for (const std::string& name : call.registry.names(ComponentKind::serializer)) {
      results.rows.push_back(measure(call, name, records, json, codec));
    }
    return results;
  } catch (const Error& error) {
    const bool unreadable = error.code() == ErrorCode::bad_data;
    return {shuffle.name,
            fmt::format("{}{}", error.what(),
                        unreadable ? "; give the job's settings with --properties-file" : "")};
  }
}

}  // namespace

std::vector<SerializerResults> measure_serializers(const Call& call, const Sample& sample,
                                                   const Codec& codec, double seconds) {
  std::vector<SerializerResults> all;
  const std::size_t count = std::min(sample.shuffles.size(), kMostShuffles);
  if (count == 0) return all;
  Progress progress("measuring the serializers");
  const Stopwatch watch;
  while (all.size() < count && watch.seconds() < seconds) {
    all.push_back(measure_all(call, sample.shuffles[all.size()], codec));
    progress.show(all.size(), count);
  }
  return all;
}

}  // namespace faro::cli::compare
