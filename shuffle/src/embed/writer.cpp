#include "embed/writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "embed/arguments.h"

namespace faro::guest {
namespace {

// For buffers that fill between calls to a MapWriter, whose rows can make room for them.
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

Writer::Writer(const std::shared_ptr<Instance>& instance, const faro_writer_options& options)
    : Task(instance, options.memory),
      status_{.output = {ShuffleId(options.shuffle), instance->new_attempt()},
              .map = options.map,
              .partitions = options.partitions,
              .format = options.format,
              .address = instance->address(),
              .codec = manager().codec().name()} {
  std::optional<ArrowType> type = arrow_type_for(options.format, options.schema);
  if (options.spark_files != nullptr) open_spark_output(options);
  writer_.emplace(manager(), status_.output, options.partitions, scope(),
                  std::map<std::string, std::string>{}, spark_output_ ? &*spark_output_ : nullptr);
  if (options.format != FARO_FORMAT_BYTES) {
    frames_ = std::make_unique<FrameWriter>(*writer_, *account());
  }
  if (type) {
    status_.schema_digest = type->digest();
    encoder_.emplace(std::move(*type), options.partitions,
                     std::make_shared<SpillingBudget>(*account(), *writer_));
  }
}

void Writer::open_spark_output(const faro_writer_options& options) {
  if (options.format != FARO_FORMAT_BYTES) wrong_call("Spark's files take FARO_FORMAT_BYTES");
  if (instance().manager_name() != "sort") {
    wrong_call(fmt::format("Spark's files take {}=sort, not {}", kShuffleManager.key,
                           instance().manager_name()));
  }
  if (!manager().codec().concatenates()) {
    throw Error(ErrorCode::unsupported,
                fmt::format("Spark's files need a codec whose streams concatenate, unlike {}",
                            status_.codec));
  }
  spark_output_.emplace(read_struct(options.spark_files, "faro_spark_files"),
                        status_.output.attempt, scope().scratch.disk());
}

void Writer::write_rows(const faro_row_batch* rows) {
  write(false, [&] {
    const faro_row_batch batch = read_struct(rows, "faro_row_batch");
    const Rows checked{given_bytes(batch.data, batch.size, "data"),
                       given(batch.ends, batch.count, "ends"),
                       given(batch.partitions, batch.count, "partitions")};
    if (frames_) {
      frames_->add(checked);
    } else {
      writer_->write(checked);
    }
    // Offsets that start with 0, as Arrow's do, would shift all rows and lose the last.
    if ((checked.ends.empty() ? 0 : checked.ends.back()) < checked.data.size())
      wrong_call("bytes follow the last row; `ends` has each row's end, and no 0 before them");
  });
}

void Writer::write_block(std::uint32_t partition, const void* data, std::size_t size) {
  write(false, [&] {
    const ByteView bytes = given_bytes(data, size, "data");
    if (frames_) {
      frames_->add(partition, bytes, 1, true);
    } else {
      writer_->write({bytes, {&size, 1}, {&partition, 1}});
    }
  });
}

void Writer::write_arrow(const ArrowArray* array, const std::uint32_t* partitions) {
  write(true, [&] { encoder_->write(given(array, "array"), partitions, *frames_); });
}

void Writer::write(bool is_arrow, const std::function<void()>& step) {
  in_turn([&] {
    check_open();
    if (is_arrow != encoder_.has_value()) {
      wrong_call(fmt::format("a writer of {} takes no {}", format_name(status_.format),
                             is_arrow ? "Arrow arrays" : "rows or blocks"));
    }
    step();
    if (frames_) frames_->flush();
    if (held() > wanted_limit_.exchange(kNoLimit)) writer_->spill();
  });
}

void Writer::check_open() const {
  if (!writer_) wrong_call("this map output is committed already");
}

const faro_output& Writer::commit() {
  in_turn([&] {
    check_open();
    writer_->commit();
    sizes_ = writer_->stored_sizes();
    if (spark_output_) {
      checksums_ = spark_output_->commit();
    } else {
      status_.rows = scope().metrics.records_written;
      status_.raw_bytes = scope().metrics.raw_bytes_written;
      encoded_status_ = status_.encode(sizes_);
    }
    output_ = {.struct_size = sizeof output_,
               .map_status = spark_output_ ? nullptr : encoded_status_.data(),
               .map_status_size = encoded_status_.size(),
               .partitions = status_.partitions,
               .sizes = sizes_.data(),
               .checksums = checksums_.empty() ? nullptr : checksums_.data()};
    abandon();
  });
  return output_;
}

std::size_t Writer::spill(std::size_t bytes) noexcept {
  if (bytes == 0) return 0;
  std::size_t released = 0;
  const bool had_turn = try_turn([this, &released] {
    if (!writer_) return;
    const std::size_t before = held();
    writer_->spill();
    released = before - std::min(before, held());
  });
  if (!had_turn) {
    const std::size_t now = held();
    wanted_limit_ = std::min(wanted_limit_.load(), now - std::min(now, bytes));
  }
  return released;
}

void Writer::abandon() noexcept {
  encoder_.reset();
  frames_.reset();
  writer_.reset();
  spark_output_.reset();
}

}  // namespace faro::guest
