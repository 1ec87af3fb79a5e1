#include "faro/shuffle/detail/sorter.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "faro/base/detail/pages.h"
#include "faro/shuffle/detail/record_store.h"
#include "records/gatherer.h"
#include "records/merge.h"
#include "records/prefix_sort.h"

namespace faro {

class Sorter::Impl {
 public:
  explicit Impl(MergeSpec spec)
      : spec_(std::move(spec)), memory_(spec_.scope.memory), store_(spec_.kernels) {}

  void push(const Batch& batch) {
    constexpr std::size_t kMostRecords = UINT32_MAX - kMaxBatch;  // The sort counts in 32 bits.
    Reservation copy(spec_.scope.memory);
    reserve_copy(copy, batch, "records to sort");
    store_.add(batch);
    const std::size_t bytes = store_.bytes() + 2 * sizeof(SortEntry) * store_.count();
    if (!reserve_or_spill(memory_, bytes, "records to sort") || store_.count() > kMostRecords)
      spill();
  }

  void drain(Sink& out) {
    if (runs_.empty()) {
      drain_store(out);
      return;
    }
    if (store_.count() > 0) spill();
    merge_runs(std::move(runs_), spec_, out);
  }

 private:
  void spill() {
    RecordSpillWriter run(spec_.format, spec_.scope);
    drain_store(run);
    runs_.push_back(run.finish());
  }

  void drain_store(Sink& out) {
    const std::size_t count = store_.count();
    const std::size_t record_size = spec_.kernels.type().size;
    // Round sizes let the next partition use the same pages.
    const std::size_t bytes = 2 * count * sizeof(SortEntry);
    const std::size_t step = std::bit_ceil(bytes / 16 + 1);
    const Pages memory = Pages::for_overwrite(std::min(bytes + kMiB, (bytes / step + 1) * step));
    const std::span<SortEntry> entries(memory.as<SortEntry>(), count);
    bool more = false;
    SortEntry* next = entries.data();
    for (const RecordStore::Kept& kept : store_.batches()) {
      for (std::size_t i = 0; i < kept.count; ++i) {
        next[i].record = static_cast<char*>(kept.records) + i * record_size;
      }
      more |= spec_.order.prefixes(next, kept.count, 0);
      next += kept.count;
    }
    prefix_sort(entries, entries.data() + count, spec_.order, more);

    SinkOf checked([&](const Batch& batch) {
      spec_.scope.cancel.check();
      out.push(batch);
    });
    Gatherer gatherer(spec_.kernels, checked);
    for (const SortEntry& entry : entries) gatherer.add(entry.record);
    gatherer.flush();
    store_.clear();
    memory_.try_resize(0);
  }

  MergeSpec spec_;
  Reservation memory_;
  RecordStore store_;
  std::vector<RecordSpill> runs_;
};

Sorter::Sorter(const RecordKernels& kernels, Order order, SpillFormat format,
               const TaskScope& scope)
    : impl_(std::make_unique<Impl>(MergeSpec{kernels, order, std::move(format), scope})) {}

Sorter::~Sorter() = default;

void Sorter::push(const Batch& batch) { impl_->push(batch); }

void Sorter::drain(Sink& out) { impl_->drain(out); }

}  // namespace faro
