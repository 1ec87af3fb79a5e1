#include "ops/merge_join.h"

#include "faro/shuffle/detail/rereadable.h"
#include "ops/key_merge.h"

namespace faro::detail {
namespace {

class MergeJoin final : public KeyVisitor {
 public:
  MergeJoin(const Compute& compute, JoinKind kind, const std::array<const PairKernels*, 2>& parents,
            Pairing& out)
      : compute_(compute),
        kind_(kind),
        right_(parents[1]->records),
        left_size_(parents[0]->records.type().size),
        right_size_(right_.type().size),
        pairs_(out, compute.scope().cancel) {}

  bool takes_pairs() const override { return false; }

  void visit(std::span<const Batch> sides) override {
    const Batch& lefts = sides[0];
    const Batch& rights = sides[1];
    const auto with_rights = [&](const void* left) {
      for (std::size_t i = 0; i < rights.count; ++i)
        pairs_.add(left, record_at(rights, right_size_, i));
    };
    pair_lefts(lefts, rights.count > 0, with_rights);
    if (lefts.count == 0 && kind_.right_alone) with_rights(nullptr);
  }

  void flush() override { pairs_.flush(); }

  void visit_long(const ReadSide& read) override {
    Rereadable rights(right_, detail::spill_format(compute_, right_.type()), compute_.scope(),
                      "one key's pairs to join");
    bool has_rights = false;
    SinkOf keep([&](const Batch& batch) {
      has_rights = true;
      if (kind_.matches || kind_.right_alone) rights.push(batch);
    });
    read(1, keep);
    rights.finish();

    const auto with_rights = [&](const void* left) { rights.pair_with({&left, 1}, pairs_); };
    bool has_lefts = false;
    SinkOf stream([&](const Batch& lefts) {
      has_lefts = true;
      pair_lefts(lefts, has_rights, with_rights);
      pairs_.flush();
    });
    read(0, stream);
    if (!has_lefts && kind_.right_alone) with_rights(nullptr);
    pairs_.flush();
  }

 private:
  template <class WithRights>
  void pair_lefts(const Batch& lefts, bool has_rights, WithRights with_rights) {
    if (!(has_rights ? kind_.matches : kind_.left_alone)) return;
    for (std::size_t i = 0; i < lefts.count; ++i) {
      const void* left = record_at(lefts, left_size_, i);
      has_rights ? with_rights(left) : pairs_.add(left, nullptr);
    }
  }

  const Compute& compute_;
  JoinKind kind_;
  const RecordKernels& right_;
  std::size_t left_size_;
  std::size_t right_size_;
  PairBuffer pairs_;
};

}  // namespace

void merge_join(const Compute& compute, JoinKind kind,
                const std::array<const PairKernels*, 2>& parents, Pairing& out) {
  MergeJoin join(compute, kind, parents, out);
  merge_by_key(compute, parents, join);
}

}  // namespace faro::detail
