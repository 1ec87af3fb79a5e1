#include <functional>
#include <optional>

#include "faro/core/ops/joins.h"
#include "faro/shuffle/detail/keyed_rows.h"
#include "ops/merge_join.h"

namespace faro::detail {
namespace {

/// One side of a join, or a bucket of it.
struct Side {
  const PairKernels* kernels;
  bool keeps_alone;
  std::uint64_t size;  // In any unit that the other side shares.
  std::function<void(Sink&)> read;
};

/// Keeps the smaller side in a table and streams the other past it. If the table outgrows memory,
/// both sides go to buckets by hash, and each two buckets are joined in the same way. Where that
/// cannot help, as for one frequent key, the table takes a part at a time and the stream is reread.
///
/// A subtraction needs only the keys of its right side, so a table of those takes each once. Its
/// buckets always keep that side, which no frequent key can make large.
class Join {
 public:
  Join(const Compute& compute, const Side& left, const Side& right, bool matches, Pairing& out,
       unsigned depth)
      : compute_(compute),
        out_(out),
        matches_(matches),
        depth_(depth),
        swapped_(left.size < right.size && (matches || depth == 0)),
        kept_(swapped_ ? left : right),
        streamed_(swapped_ ? right : left),
        pairs_(out, compute.scope().cancel, swapped_),
        seen_memory_(compute.scope().memory) {}

  void run() {
    start_table();
    const bool only_keys = !matches_ && !kept_.keeps_alone;
    SinkOf keeper([&](const Batch& batch) { only_keys ? keep_new_keys(batch) : keep(batch); });
    kept_.read(keeper);
    buckets_ ? join_buckets() : stream(true);
  }

 private:
  std::uint64_t seed() const { return compute_.seed() + (std::uint64_t{depth_} << 48); }
  SpillFormat format(const Side& side) const {
    return detail::spill_format(compute_, side.kernels->records.type());
  }
  void start_table() {
    table_.emplace(std::span(&kept_.kernels, 1), seed(), compute_.scope().memory);
  }
  void start_buckets(const Side& side) {
    buckets_.emplace(side.kernels->records, side.kernels->hash_keys, seed(), format(side),
                     compute_.scope());
  }

  void keep(const Batch& batch) {
    constexpr unsigned kDeepest = 4;
    if (buckets_) return buckets_->push(batch);
    if (table_->add(0, batch)) return;
    // Even for a table of one key, buckets shorten the stream that would be reread.
    if (depth_ < kDeepest) {
      start_buckets(kept_);
      table_->replay(0, *buckets_);
      table_.reset();
    } else {
      in_parts_ = true;
      stream(false);
      start_table();
    }
  }

  void keep_new_keys(const Batch& batch) {
    if (buckets_) return buckets_->push(batch);
    // Keeping may stream the other side, which needs `hits_`.
    Hits known;
    table_->index().find(*kept_.kernels, batch, known);
    const std::size_t size = kept_.kernels->records.type().size;
    for (std::size_t hit = 0, first = 0; first < batch.count; ++hit) {
      const std::size_t end = hit < known.count ? known.positions[hit] : batch.count;
      if (end > first)
        keep({record_at(batch, size, first), end - first, batch.backing, batch.bytes});
      first = end + 1;
    }
  }

  void join_buckets() {
    std::vector<RecordSpill> kept = buckets_->finish();
    start_buckets(streamed_);
    streamed_.read(*buckets_);
    std::vector<RecordSpill> streamed = buckets_->finish();
    buckets_.reset();
    for (; !kept.empty(); kept.pop_back(), streamed.pop_back()) {
      const Side a = bucket_of(kept_, kept.back());
      const Side b = bucket_of(streamed_, streamed.back());
      Join(compute_, swapped_ ? a : b, swapped_ ? b : a, matches_, out_, depth_ + 1).run();
    }
  }

  Side bucket_of(const Side& side, const RecordSpill& spill) const {
    const std::uint64_t size =
        spill.file.size() + spill.records * side.kernels->records.type().size;
    return {side.kernels, side.keeps_alone, size, [this, &side, &spill](Sink& out) {
              RecordSpillReader(spill, format(side), compute_.scope()).drain(out);
            }};
  }

  void stream(bool last_part) {
    unique_ = table_->count(0) == table_->index().size();
    if (!unique_) table_->sort_by_key();
    met_.assign(kept_.keeps_alone ? table_->index().size() : 0, false);
    std::size_t position = 0;
    SinkOf prober([&](const Batch& batch) {
      table_->index().find(*streamed_.kernels, batch, *hits_);
      pairs_.set_backing(batch.backing);
      pair_hits();
      if (streamed_.keeps_alone) pair_misses(batch, position, last_part);
      pairs_.flush();
      position += batch.count;
    });
    streamed_.read(prober);

    pairs_.set_backing({});
    for (KeyId key = 0; key < met_.size(); ++key) {
      if (!met_[key]) pair_with_key(nullptr, key);
    }
    pairs_.flush();
  }

  void pair_with_key(const void* streamed, KeyId key) {
    if (unique_) return pairs_.add(streamed, table_->index().firsts()[key]);
    for (const void* kept : table_->pairs_of(0, key)) {
      __builtin_prefetch(kept);
      pairs_.add(streamed, kept);
    }
  }

  void pair_hits() {
    const Hits& hits = *hits_;
    for (std::size_t i = 0; matches_ && i < hits.count; ++i) {
      pair_with_key(hits.pairs[i], hits.keys[i]);
    }
    for (std::size_t i = 0; kept_.keeps_alone && i < hits.count; ++i) met_[hits.keys[i]] = true;
  }

  // A streamed pair is alone only if no part of the table had its key.
  void pair_misses(const Batch& batch, std::size_t position, bool last_part) {
    if (!in_parts_) {
      position = 0;
      seen_.assign(batch.count, false);
    } else if (seen_.size() < position + batch.count) {
      seen_.resize(position + batch.count);
      seen_memory_.require(seen_.capacity() / 8, "the matches of a join");
    }
    for (std::size_t i = 0; i < hits_->count; ++i) seen_[position + hits_->positions[i]] = true;
    const std::size_t size = streamed_.kernels->records.type().size;
    for (std::size_t i = 0; last_part && i < batch.count; ++i) {
      if (!seen_[position + i]) pairs_.add(record_at(batch, size, i), nullptr);
    }
  }

  const Compute& compute_;
  Pairing& out_;
  bool matches_;
  unsigned depth_;
  bool swapped_;
  const Side& kept_;
  const Side& streamed_;
  PairBuffer pairs_;
  std::optional<KeyedRows> table_;
  std::optional<SpillBuckets> buckets_;
  bool in_parts_ = false;
  bool unique_ = false;
  std::unique_ptr<Hits> hits_ = std::make_unique<Hits>();
  std::vector<bool> met_;   // For each key of the table.
  std::vector<bool> seen_;  // For each streamed pair.
  Reservation seen_memory_;
};

}  // namespace

void join_partition(const Compute& compute, JoinKind kind,
                    const std::array<const PairKernels*, 2>& parents, Pairing& out) {
  if (detail::is_ordered(compute)) return merge_join(compute, kind, parents, out);
  const auto side = [&](std::size_t parent, bool keeps_alone) {
    return Side{parents[parent], keeps_alone, detail::shuffled_bytes(compute, parent),
                [&compute, parent](Sink& to) { compute.read(parent, compute.partition(), to); }};
  };
  Side left = side(0, kind.left_alone);
  const Side right = side(1, kind.right_alone);
  // If a size is unknown, the right side is the better guess for the table.
  if (left.size == 0) left.size = UINT64_MAX;
  Join(compute, left, right, kind.matches, out, 0).run();
}

}  // namespace faro::detail
