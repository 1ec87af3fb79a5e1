#include "faro/shuffle/detail/record_shuffle.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "faro/serde/type_text.h"
#include "faro/shuffle/block_reader.h"
#include "faro/shuffle/detail/kernels.h"
#include "faro/shuffle/detail/record_spill.h"
#include "faro/shuffle/detail/record_store.h"
#include "faro/shuffle/map_writer.h"
#include "records/reused_records.h"

namespace faro {
namespace {

std::map<std::string, std::string> describe(const Plan& plan) {
  std::map<std::string, std::string> description{
      {std::string(kSerializer.key), plan.serializer().name()},
      {"type", type_text(plan.type())},
      {"layout", plan.layout() == Layout::key_value ? "key_value" : "objects"}};
  const Configured& serializer = plan.serializer().configured();
  for (const Setting& setting : serializer.component().settings) {
    if (setting.secret) continue;
    const std::string key(setting.key);
    description[key] = serializer.settings()->text(serializer.settings(), key.c_str());
  }
  return description;
}

}  // namespace

class RecordWriter::Impl {
 public:
  Impl(ShuffleManager& manager, const Spec& spec, const TaskScope& scope)
      : spec_(spec),
        type_(&spec.plan.type()),
        encoder_(spec.plan),
        writer_(manager, spec.output, spec.partitions, scope, describe(spec.plan)),
        memory_(scope.memory) {
    if (!spec.plan.serializer().relocatable()) {
      grouped_.emplace(*type_, batch_capacity(type_->size));
      started_.resize(spec.partitions);
    }
  }

  void push(const Batch& batch) {
    reserve_copy(memory_, batch, "serialized records");
    for (std::size_t done = 0; done < batch.count;) {
      std::size_t count = slices_.next(batch.count - done);
      if (grouped_) count = std::min(count, grouped_->size());
      write_slice(static_cast<const char*>(batch.data) + done * type_->size, count);
      done += count;
    }
  }

  MapStatus commit() {
    MapStatus status = writer_.commit();
    status.row_checksum = checksum_;
    status.type.format = RowFormat::records;
    return status;
  }

 private:
  void write_slice(const char* records, std::size_t count) {
    spec_.router.route(records + type_->fields[0]->offset, type_->size, count, partitions_.data());
    if (spec_.checksum_rows)
      checksum_ += spec_.kernels.checksum(records, partitions_.data(), count);
    bytes_.clear();
    const Rows rows = grouped_ ? encode_runs(records, count) : encode_rows(records, count);
    slices_.observe(count, bytes_.size());
    if (bytes_.size() > memory_.size()) memory_.require(bytes_.size(), "serialized records");
    writer_.write(rows);
    if (bytes_.capacity() > 4 * kMiB) {
      bytes_ = Buffer();
      memory_.try_resize(0);
    }
  }

  Rows encode_rows(const char* records, std::size_t count) {
    encoder_.encode(records, count, bytes_, ends_.data());
    return {bytes_.view(), {ends_.data(), count}, {partitions_.data(), count}, {}};
  }

  // Records that depend on their neighbours are grouped first, and each group is one row.
  Rows encode_runs(const char* records, std::size_t count) {
    std::array<std::uint64_t, kMaxBatch> sorted{};
    for (std::size_t i = 0; i < count; ++i) sorted[i] = std::uint64_t{partitions_[i]} << 32 | i;
    std::sort(sorted.data(), sorted.data() + count);
    std::array<std::uint32_t, kMaxBatch> order{};
    for (std::size_t i = 0; i < count; ++i) order[i] = static_cast<std::uint32_t>(sorted[i]);
    spec_.kernels.select(grouped_->data(), records, order.data(), count);

    std::size_t runs = 0;
    for (std::size_t first = 0, end = 0; first < count; first = end, ++runs) {
      const auto partition = static_cast<std::uint32_t>(sorted[first] >> 32);
      while (end < count && sorted[end] >> 32 == partition) ++end;
      // The writer refuses a partition that is out of range.
      if (partition < started_.size() && !started_[partition]) {
        bytes_.append(encoder_.plan().serializer().header());
        started_[partition] = true;
      }
      encoder_.encode(grouped_->at(first), end - first, bytes_);
      ends_[runs] = bytes_.size();
      partitions_[runs] = partition;
      run_sizes_[runs] = static_cast<std::uint32_t>(end - first);
    }
    trim_records(*grouped_, *type_, count);
    return {
        bytes_.view(), {ends_.data(), runs}, {partitions_.data(), runs}, {run_sizes_.data(), runs}};
  }

  Spec spec_;
  const faro_type* type_;
  Encoder encoder_;
  MapWriter writer_;
  Reservation memory_;
  SliceSizer slices_;
  Buffer bytes_;
  std::array<std::size_t, kMaxBatch> ends_{};
  std::array<std::uint32_t, kMaxBatch> partitions_{};
  std::uint64_t checksum_ = 0;

  std::optional<Objects> grouped_;
  std::array<std::uint32_t, kMaxBatch> run_sizes_{};
  std::vector<bool> started_;
};

RecordWriter::RecordWriter(ShuffleManager& manager, const Spec& spec, const TaskScope& scope)
    : impl_(std::make_unique<Impl>(manager, spec, scope)) {}

RecordWriter::~RecordWriter() = default;

void RecordWriter::push(const Batch& batch) { impl_->push(batch); }

MapStatus RecordWriter::commit() { return impl_->commit(); }

void read_records(ShuffleManager& manager, BlockList blocks, const Plan& plan,
                  const TaskScope& scope, Sink& out) {
  if (blocks.blocks.empty()) return;
  BlockReader reader(manager, std::move(blocks), scope);
  RecordStream stream(plan, reader, scope.memory);
  while (reader.next_block()) {
    for (Batch batch = stream.next(); batch.count > 0; batch = stream.next()) out.push(batch);
    stream.expect_count(reader.records());
  }
}

}  // namespace faro
