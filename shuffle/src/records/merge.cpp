#include "records/merge.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "blocks/prepaid_budget.h"
#include "records/gatherer.h"

namespace faro {
namespace {

constexpr std::size_t kMostRuns = 256;

/// A run's next batch, with its prefixes.
class Run {
 public:
  Run(const RecordSpill& spill, const MergeSpec& spec)
      : reader_(spill, spec.format, spec.scope), order_(&spec.order) {
    refill();
  }

  bool ended() const { return entries_.empty(); }
  const SortEntry& head() const { return entries_[next_]; }
  /// Returns false if the batch is used up.
  bool advance() { return ++next_ < entries_.size(); }

  void refill() {
    entries_.resize(reader_.next().count);
    for (std::size_t i = 0; i < entries_.size(); ++i) entries_[i].record = reader_.record(i);
    order_->prefixes(entries_.data(), entries_.size(), 0);
    next_ = 0;
  }

 private:
  RecordSpillReader reader_;
  const Order* order_;
  std::vector<SortEntry> entries_;
  std::size_t next_ = 0;
};

/// A tournament of runs. Each inner node holds the loser of its match, so that replacing the winner
/// takes one comparison per level.
class Tournament {
 public:
  Tournament(std::span<const RecordSpill> spills, const MergeSpec& spec)
      : order_(&spec.order), losers_(spills.size()) {
    for (const RecordSpill& spill : spills) runs_.push_back(std::make_unique<Run>(spill, spec));
    winner_ = play(1);
  }

  void drain(Gatherer& out) {
    while (!runs_[winner_.run]->ended()) {
      Run& run = *runs_[winner_.run];
      out.add(run.head().record);
      if (!run.advance()) {
        out.flush();  // The run's records and their views are about to be overwritten.
        run.refill();
      }
      Player player = player_of(winner_.run);
      for (std::size_t node = (runs_.size() + player.run) / 2; node > 0; node /= 2) {
        // Masks replace a branch that would be unpredictable.
        Player& other = losers_[node];
        const auto swap = -static_cast<std::uint64_t>(beats(other, player));
        const Player change{(other.prefix ^ player.prefix) & swap, (other.run ^ player.run) & swap};
        other = {other.prefix ^ change.prefix, other.run ^ change.run};
        player = {player.prefix ^ change.prefix, player.run ^ change.run};
      }
      winner_ = player;
    }
  }

 private:
  struct Player {
    std::uint64_t prefix;
    std::size_t run;
  };

  Player player_of(std::size_t run) const {
    return {runs_[run]->ended() ? UINT64_MAX : runs_[run]->head().prefix, run};
  }

  bool beats(Player a, Player b) const {
    if (a.prefix != b.prefix) [[likely]] {
      return a.prefix < b.prefix;
    }
    const Run& first = *runs_[a.run];
    const Run& second = *runs_[b.run];
    if (first.ended() || second.ended()) return second.ended();
    const int order = order_->compare(first.head().record, second.head().record);
    return order != 0 ? order < 0 : a.run < b.run;
  }

  Player play(std::size_t node) {
    if (node >= runs_.size()) return player_of(node - runs_.size());
    const Player left = play(2 * node);
    const Player right = play(2 * node + 1);
    const bool left_wins = beats(left, right);
    losers_[node] = left_wins ? right : left;
    return left_wins ? left : right;
  }

  const Order* order_;
  std::vector<std::unique_ptr<Run>> runs_;
  std::vector<Player> losers_;
  Player winner_{};
};

void merge_at_once(std::span<const RecordSpill> runs, const MergeSpec& spec, Sink& out) {
  Gatherer gatherer(spec.kernels, out);
  Tournament(runs, spec).drain(gatherer);
}

// Takes the memory to read as many runs at once as the budget allows, and returns their number.
std::size_t fan_in(std::span<const RecordSpill> runs, const Codec& codec, PrepaidBudget& memory) {
  std::size_t per_run = 2 * Spill::kPage + 4 * codec.block_size();
  for (const RecordSpill& run : runs) per_run = std::max(per_run, 2 * run.longest_slice);
  std::size_t count = std::min(runs.size(), kMostRuns);
  while (count > 2 && !memory.try_prepay(count * per_run)) count = count * 3 / 4;
  return std::max<std::size_t>(count, 2);
}

}  // namespace

void merge_runs(std::vector<RecordSpill> runs, const MergeSpec& spec, Sink& out) {
  PrepaidBudget memory(spec.scope.memory);
  const std::size_t most = fan_in(runs, spec.format.codec, memory);
  const MergeSpec reading{spec.kernels,
                          spec.order,
                          spec.format,
                          {memory, spec.scope.scratch, spec.scope.cancel, spec.scope.metrics}};
  // Only neighbours are merged, which keeps equal records in order, and no more than need be.
  for (std::size_t first = 0; runs.size() > most; ++first) {
    if (first + 1 >= runs.size()) first = 0;
    const std::size_t count = std::min({most, runs.size() - first, runs.size() - most + 1});
    RecordSpillWriter merged(spec.format, spec.scope);
    merge_at_once(std::span(runs).subspan(first, count), reading, merged);
    runs[first] = merged.finish();
    const auto kept = runs.begin() + static_cast<std::ptrdiff_t>(first);
    runs.erase(kept + 1, kept + static_cast<std::ptrdiff_t>(count));
  }
  merge_at_once(runs, reading, out);
}

}  // namespace faro
