#include "faro/core/ops/groups.h"

#include <optional>

#include "faro/shuffle/detail/keyed_rows.h"
#include "ops/group_file.h"
#include "ops/key_merge.h"

namespace faro::detail {
namespace {

struct Grouping {
  const Compute& compute;
  std::span<const PairKernels* const> sides;
  PushGroups push;
  Sink& out;

  const faro_type& type(std::size_t side) const { return sides[side]->records.type(); }
  SpillFormat format(std::size_t side) const { return detail::spill_format(compute, type(side)); }
};

/// Takes the pairs once memory is full, one side after another. The values of the key that was the
/// most frequent go to files of their own, and all other pairs to buckets by hash. So each level
/// settles one key, however large, and divides the others.
class Overflow final : public Sink {
 public:
  Overflow(const Grouping& job, std::uint64_t seed, std::size_t side, const void* pair)
      : job_(job), seed_(seed), large_(job.sides, seed, job.compute.scope().memory) {
    large_.add(side, {pair, 1});
  }

  void begin_side() {
    const PairKernels& kernels = *job_.sides[side()];
    const faro_type& type = job_.type(side());
    values_.emplace(job_.compute, *type.fields[1]->type);
    others_.emplace(type, batch_capacity(type.size));
    buckets_.emplace(kernels.records, kernels.hash_keys, seed_, job_.format(side()),
                     job_.compute.scope());
  }

  void push(const Batch& batch) override {
    const PairKernels& kernels = *job_.sides[side()];
    Hits hits;
    large_.index().find(kernels, batch, hits);
    if (hits.count == 0) return buckets_->push(batch);
    const std::size_t value_offset = job_.type(side()).fields[1]->offset;
    std::array<std::uint32_t, kMaxBatch> others;
    std::size_t count = 0;
    const auto pass_on = [&] {
      kernels.records.select(others_->data(), batch.data, others.data(), count);
      buckets_->push({others_->data(), std::exchange(count, 0), batch.backing});
    };
    for (std::uint32_t i = 0, hit = 0; i < batch.count; ++i) {
      if (hit < hits.count && hits.positions[hit] == i) {
        values_->add(static_cast<const char*>(hits.pairs[hit++]) + value_offset);
        continue;
      }
      others[count++] = i;
      if (count == others_->size()) pass_on();
    }
    if (count > 0) pass_on();
  }

  void end_side() {
    large_rows_.push_back({{nullptr, values_->count(), values_->finish()}});
    spills_.push_back(buckets_->finish());
    values_.reset();
    others_.reset();
    buckets_.reset();
  }

  /// Pushes the large key, and returns the buckets of each side.
  std::vector<std::vector<RecordSpill>> finish() {
    job_.push(large_.index().firsts(), large_rows_, job_.out);
    return std::move(spills_);
  }

 private:
  std::size_t side() const { return spills_.size(); }

  const Grouping& job_;
  std::uint64_t seed_;
  KeyedRows large_;
  std::vector<std::vector<GroupRows>> large_rows_;
  std::vector<std::vector<RecordSpill>> spills_;
  std::optional<GroupWriter> values_;
  std::optional<Objects> others_;
  std::optional<SpillBuckets> buckets_;
};

void push_groups(const Grouping& job, KeyedRows& table) {
  constexpr std::size_t kValuesPerBatch = 4096;
  table.sort_by_key();
  const std::span<const void* const> keys = table.index().firsts();
  const std::size_t capacity = batch_capacity(job.type(0).size);
  std::vector<std::vector<GroupRows>> rows(job.sides.size());
  for (KeyId first = 0, end = 0; first < keys.size(); first = end) {
    for (std::size_t values = 0;
         end < keys.size() && end - first < capacity && values < kValuesPerBatch; ++end) {
      for (std::size_t side = 0; side < rows.size(); ++side) {
        const std::span<void* const> pairs = table.pairs_of(side, end);
        rows[side].push_back({pairs.data(), pairs.size()});
        values += pairs.size();
      }
    }
    job.compute.scope().cancel.check();
    job.push(keys.subspan(first, end - first), rows, job.out);
    for (std::vector<GroupRows>& side : rows) side.clear();
  }
}

/// Moves the table to disk while `side` is being read.
std::unique_ptr<Overflow> overflow_of(const Grouping& job, const KeyedRows& table,
                                      std::uint64_t seed, std::size_t side) {
  const KeyId key = table.most_frequent_key();
  auto overflow =
      std::make_unique<Overflow>(job, seed, table.first_side(key), table.index().firsts()[key]);
  for (std::size_t done = 0; done <= side; ++done) {
    overflow->begin_side();
    table.replay(done, *overflow);
    if (done < side) overflow->end_side();
  }
  return overflow;
}

void group(const Grouping& job, const ReadSide& read, std::uint64_t seed) {
  std::optional<KeyedRows> table(std::in_place, job.sides, seed, job.compute.scope().memory);
  std::unique_ptr<Overflow> overflow;
  for (std::size_t side = 0; side < job.sides.size(); ++side) {
    if (overflow) overflow->begin_side();
    SinkOf keep([&](const Batch& batch) {
      if (overflow) return overflow->push(batch);
      if (table->add(side, batch)) return;
      overflow = overflow_of(job, *table, seed, side);
      table.reset();
    });
    read(side, keep);
    if (overflow) overflow->end_side();
  }
  if (!overflow) return push_groups(job, *table);

  std::vector<std::vector<RecordSpill>> buckets = std::exchange(overflow, nullptr)->finish();
  const auto read_bucket = [&](std::size_t side, Sink& out) {
    RecordSpillReader(buckets[side].back(), job.format(side), job.compute.scope()).drain(out);
    buckets[side].pop_back();
  };
  while (!buckets[0].empty()) group(job, read_bucket, mix(seed, 4));
}

class SortedGroups final : public KeyVisitor {
 public:
  explicit SortedGroups(const Grouping& job) : job_(job), rows_(job.sides.size()) {
    // Between two flushes there is at most a batch of each side, so these never move.
    pairs_.reserve(job.sides.size() * kMaxBatch);
  }

  bool takes_pairs() const override { return true; }

  void visit(std::span<const Batch> sides) override {
    const std::size_t first = pairs_.size();
    for (std::size_t side = 0; side < sides.size(); ++side) {
      rows_[side].push_back({pairs_.data() + pairs_.size(), sides[side].count});
      const std::size_t size = job_.type(side).size;
      for (std::size_t i = 0; i < sides[side].count; ++i)
        pairs_.push_back(const_cast<void*>(record_at(sides[side], size, i)));
    }
    keys_.push_back(pairs_[first]);
    if (keys_.size() == kMaxBatch) flush();
  }

  void flush() override {
    if (keys_.empty()) return;
    job_.push(keys_, rows_, job_.out);
    keys_.clear();
    pairs_.clear();
    for (std::vector<GroupRows>& side : rows_) side.clear();
  }

  void visit_long(const ReadSide& read) override { group(job_, read, job_.compute.seed()); }

 private:
  const Grouping& job_;
  std::vector<const void*> keys_;
  std::vector<void*> pairs_;
  std::vector<std::vector<GroupRows>> rows_;
};

}  // namespace

void group_partition(const Compute& compute, std::span<const PairKernels* const> parents,
                     PushGroups push, Sink& out) {
  const Grouping job{compute, parents, push, out};
  if (detail::is_ordered(compute)) {
    SortedGroups groups(job);
    return merge_by_key(compute, parents, groups);
  }
  const auto read = [&](std::size_t side, Sink& to) {
    compute.read(side, compute.partition(), to);
  };
  group(job, read, compute.seed());
}

}  // namespace faro::detail
