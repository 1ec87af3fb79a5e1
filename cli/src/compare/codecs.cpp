#include "compare/codecs.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <functional>
#include <optional>
#include <utility>

#include "faro/shuffle/detail/pieces.h"

namespace faro::cli::compare {
namespace {

/// Sums over stretches, each by its weight.
struct Cost {
  double raw_bytes = 0;
  double stored_bytes = 0;
  double compress_seconds = 0;
  double decompress_seconds = 0;
};

/// All trials share it, so that none pays for fresh pages.
struct Workspace {
  struct Ends {
    std::size_t raw;
    std::size_t stored;
  };

  std::vector<Ends> streams;
  Buffer stored;
  Buffer raw;
};

class RoundTrip {
 public:
  RoundTrip(const Codec& codec, Workspace& space)
      : compressor_(codec),
        decompressor_(codec),
        piece_(PieceCompressor(codec).block_size()),
        space_(space) {}

  void run(const Stretch& stretch, Cost& cost) {
    prepare(stretch);
    const Stopwatch watch;
    compress(stretch);
    const double compressed = watch.seconds();
    decompress();
    cost.decompress_seconds += stretch.weight * (watch.seconds() - compressed);
    cost.compress_seconds += stretch.weight * compressed;
    cost.raw_bytes += stretch.weight * static_cast<double>(stretch.raw.size());
    cost.stored_bytes += stretch.weight * static_cast<double>(space_.stored.size());
    if (as_text(space_.raw.view()) != as_text(stretch.raw.view())) {
      throw Error(ErrorCode::failed, "it decompressed to other bytes");
    }
  }

 private:
  void prepare(const Stretch& stretch) {
    space_.streams.clear();
    std::size_t end = 0;
    for (const std::size_t size : stretch.block_sizes) {
      const std::size_t step = stretch.in_pieces ? piece_ : size;
      for (std::size_t at = step; at < size; at += step) space_.streams.push_back({end + at, 0});
      space_.streams.push_back({end += size, 0});
    }
    space_.stored.clear();
    space_.raw.clear();
    // The buffer is overwritten, or the last trial's bytes could pass for this one's.
    std::memset(space_.raw.room(end), 0xa5, end);
  }

  void compress(const Stretch& stretch) {
    std::size_t start = 0;
    for (Workspace::Ends& ends : space_.streams) {
      ByteView raw = stretch.raw.view().subspan(start, ends.raw - start);
      // Spark's codecs do not know a stream's size in advance, and zstd then works otherwise.
      if (!stretch.in_pieces) compressor_.write(std::exchange(raw, {}), space_.stored);
      compressor_.end(raw, space_.stored);
      ends.stored = space_.stored.size();
      start = ends.raw;
    }
  }

  void decompress() {
    Buffer& raw = space_.raw;
    std::size_t start = 0;
    for (const Workspace::Ends& ends : space_.streams) {
      ByteView stored = space_.stored.view().subspan(start, ends.stored - start);
      while (raw.size() <= ends.raw && decompressor_.read(stored, raw, kWindow)) {
      }
      if (raw.size() != ends.raw) throw Error(ErrorCode::failed, "it decompressed to another size");
      decompressor_.finish(stored);
      start = ends.stored;
    }
  }

  Compressor compressor_;
  Decompressor decompressor_;
  std::size_t piece_;
  Workspace& space_;
};

/// The measuring of one choice. After a fault it does no more.
class Trial {
 public:
  Trial(const Choice& choice, const Sample& sample) : result_{choice}, all_(sample.stretches) {}

  /// Finds the ratio within `limit` seconds, and how many stretches fit into a round.
  void verify(const Call& call, Workspace& space, double limit, double round) {
    guarded([&] {
      trip_.emplace(result_.choice.open(call), space);
      Cost cost;
      const Stopwatch watch;
      std::size_t done = 0;
      do {
        trip_->run(all_[done++], cost);
        if (done == 1 || watch.seconds() <= round) timed_ = all_.first(done);
      } while (done < all_.size() && watch.seconds() < limit);
      result_.partial = done < all_.size();
      result_.ratio = cost.raw_bytes / cost.stored_bytes;
    });
  }

  void time_round() {
    guarded([&] {
      Cost cost;
      const Stopwatch watch;
      do {
        for (const Stretch& stretch : timed_) trip_->run(stretch, cost);
      } while (watch.seconds() < kShortestRound);
      compress_.push_back(cost.raw_bytes / cost.compress_seconds);
      decompress_.push_back(cost.raw_bytes / cost.decompress_seconds);
    });
  }

  CodecResult result() const {
    if (!result_.fault.empty()) return {result_.choice, result_.fault};
    CodecResult result = result_;
    result.compress = spread_of(compress_);
    result.decompress = spread_of(decompress_);
    return result;
  }

 private:
  void guarded(const std::function<void()>& work) {
    try {
      if (result_.fault.empty()) work();
    } catch (const Error& error) {
      result_.fault = error.what();
    }
  }

  CodecResult result_;
  std::span<const Stretch> all_;
  std::span<const Stretch> timed_;
  std::optional<RoundTrip> trip_;
  std::vector<double> compress_;
  std::vector<double> decompress_;
};

}  // namespace

CodecResults measure_codecs(const Call& call, const std::vector<Choice>& choices,
                            const Sample& sample, double seconds) {
  const double for_ratios = 0.65 * seconds;
  const double for_rounds = seconds - for_ratios;
  const std::size_t count = choices.size();
  Progress progress(fmt::format("measuring {} choices of codec", count));
  Workspace space;
  std::deque<Trial> trials;
  const Stopwatch first_pass;
  for (const Choice& choice : choices) {
    // A choice may take several times its share of the remaining time, because most choices are
    // fast.
    const double left = for_ratios - first_pass.seconds();
    const double limit = left / std::max(1.0, static_cast<double>(count - trials.size() + 1) / 3);
    trials.emplace_back(choice, sample)
        .verify(call, space, limit, for_rounds / static_cast<double>(kRounds * count));
    progress.show(trials.size(), 2 * count);
  }

  // The choices take turns, so that whatever else the machine does slows them alike.
  CodecResults results;
  const Stopwatch rounds;
  const auto start = std::chrono::steady_clock::now();
  while (results.rounds < kRounds && (results.rounds < 2 || rounds.seconds() < for_rounds)) {
    for (Trial& trial : trials) trial.time_round();
    progress.show(kRounds + ++results.rounds, 2 * kRounds);
  }
  const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - start;
  results.cpu_share = rounds.seconds() / passed.count();
  for (const Trial& trial : trials) results.rows.push_back(trial.result());
  return results;
}

}  // namespace faro::cli::compare
