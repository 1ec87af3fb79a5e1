#include "faro/shuffle/arrow.h"

#include "arrow/decoder.h"
#include "arrow/encoder.h"
#include "blocks/block_input.h"

namespace faro {
namespace {

// What a reader hands out at a time, unless one row is larger.
constexpr std::size_t kArrayBytes = kMiB;
constexpr std::size_t kArrayRows = 65536;

// The budget of buffers that fill between calls to a MapWriter. It spills that writer for room.
class SpillingBudget final : public MemoryBudget {
 public:
  SpillingBudget(MemoryBudget& budget, MapWriter& writer) : budget_(&budget), writer_(&writer) {}

  bool reserve(std::size_t bytes, std::size_t held, Need need) override {
    if (budget_->reserve(bytes, held, Need::optional)) return true;
    writer_->spill();
    return budget_->reserve(bytes, held, need);
  }
  void release(std::size_t bytes) noexcept override { budget_->release(bytes); }

 private:
  MemoryBudget* budget_;
  MapWriter* writer_;
};

}  // namespace

ArrowWriter::ArrowWriter(ShuffleManager& manager, OutputId output, std::uint32_t partitions,
                         const ArrowSchema& schema, const TaskScope& scope)
    : ShuffleWriter(manager, output, partitions, type_for(schema), scope, nullptr),
      encoder_(std::make_unique<arrow::ArrowEncoder>(
          arrow::ArrowType::of(schema), partitions,
          std::make_shared<SpillingBudget>(scope.memory, blocks()))) {}

ArrowWriter::~ArrowWriter() = default;

RowType ArrowWriter::type_for(const ArrowSchema& schema) {
  return {RowFormat::arrow, arrow::ArrowType::of(schema).digest()};
}

void ArrowWriter::write(const ArrowArray& array, const std::uint32_t* partitions) {
  write_rows([&] { return encoder_->write(array, partitions, *framer()); });
}

ArrowReader::ArrowReader(ShuffleManager& manager, ShuffleInput input, const ArrowSchema& schema,
                         const TaskScope& scope, const std::shared_ptr<MemoryBudget>& memory)
    : ShuffleReader(
          std::make_unique<BlockInput>(manager, std::move(input), ArrowWriter::type_for(schema),
                                       arrow::ArrowType::of(schema).text(), scope),
          memory),
      type_(std::make_unique<arrow::ArrowType>(arrow::ArrowType::of(schema))),
      frame_(memory) {}

ArrowReader::~ArrowReader() = default;

std::optional<std::uint32_t> ArrowReader::next(ArrowArray& array) {
  if (!input().find_bytes()) return std::nullopt;
  arrow::ArrowDecoder decoder(*type_, memory());
  std::size_t bytes = 0;
  while (decoder.rows() < kArrayRows && input().find_bytes_in_partition()) {
    const std::size_t size = input().frame()->size;
    if (bytes > 0 && bytes + size > kArrayBytes) break;
    bytes += size;
    input().take_frame(frame_.extend(size));
    decoder.append(frame_.view());
    frame_.reset(kArrayBytes);
  }
  decoder.finish(array);
  return input().partition();
}

}  // namespace faro
