#include "blocks/writer_services.h"

#include <algorithm>

#include "faro/kit/boundary.h"

namespace faro {
namespace {

faro_span to_span(ByteView bytes) {
  return {const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
}

}  // namespace

WriterServices::WriterServices(ShuffleManager& owner, OutputId output,
                               std::uint32_t partition_count, OutputFiles& files,
                               const TaskScope& scope)
    : faro_map_task{.struct_size = sizeof(faro_map_task),
                    .settings = owner.plugin().values(),
                    .partitions = partition_count,
                    .manager = owner.plugin().state(),
                    .shuffle = output.shuffle.value,
                    .map = scope.map,
                    .attempt = output.attempt.value},
      files_(&files),
      scope_(scope),
      memory_(scope.memory),
      spill_memory_(scope.memory),
      compressor_(owner.piece_codec().codec()),
      advice_(owner.advice_.get()) {
  using kit::guard;
  if (advice_ != nullptr) chooser_.emplace(owner.piece_codec(), *advice_, output.shuffle);
  spill_memory_.prepay(Spill::kPage, "a spill's buffer");
  block_size = compressor_.block_size();
  if (chooser_ && chooser_->expects_zstd())
    try_block_size(owner.piece_codec().zstd()->block_size());
  try_hold = [](faro_map_task* task, std::size_t bytes) -> std::int32_t {
    try {
      return self(task).memory_.try_resize(bytes) ? 1 : 0;
    } catch (...) {
      return 0;  // A budget that throws does so again for `hold`, which can report it.
    }
  };
  hold = [](faro_map_task* task, std::size_t bytes, faro_error* error) {
    return guard(error, [&] { self(task).memory_.require(bytes, "shuffle buffers"); });
  };
  compress = [](faro_map_task* task, const std::uint8_t* raw, std::size_t size, faro_span* piece,
                faro_error* error) {
    return guard(error, [&] {
      WriterServices& own = self(task);
      *piece = to_span(own.chooser_ ? own.chooser_->compress({raw, size})
                                    : own.compressor_.compress({raw, size}));
    });
  };
  write_spill = [](faro_map_task* task, const std::uint8_t* data, std::size_t size,
                   faro_error* error) {
    return guard(error, [&] { self(task).spill_writer().write({data, size}); });
  };
  end_spill = [](faro_map_task* task, std::uint32_t* spill, faro_error* error) {
    return guard(error, [&] { *spill = self(task).close_spill(); });
  };
  read_spill = [](faro_map_task* task, std::uint32_t spill, std::size_t limit, faro_span* bytes,
                  faro_error* error) {
    return guard(error, [&] { *bytes = to_span(self(task).next_bytes(spill, limit)); });
  };
  write_block = [](faro_map_task* task, std::uint32_t partition, std::uint32_t file,
                   const std::uint8_t* data, std::size_t size, faro_error* error) {
    return guard(error, [&] { self(task).files_->write_block(partition, file, {data, size}); });
  };
  write_file = [](faro_map_task* task, const char* suffix, const std::uint8_t* data,
                  std::size_t size, faro_error* error) {
    return guard(error, [&] { self(task).files_->write_file(suffix, {data, size}); });
  };
  cancelled = [](faro_map_task* task) -> std::int32_t {
    return self(task).scope_.cancel.cancelled() ? 1 : 0;
  };
}

// Larger blocks shrink more, but each partition holds one uncompressed, which is not worth a spill.
void WriterServices::try_block_size(std::size_t size) {
  const std::size_t open_blocks = (std::size_t{partitions} + 4) * size;
  if (open_blocks > 64 * kMiB || !memory_.try_resize(2 * open_blocks)) return;
  memory_.try_resize(0);
  block_size = size;
}

void WriterServices::note_stored(std::uint64_t bytes, std::chrono::nanoseconds time) const {
  if (advice_ != nullptr) advice_->destination().stored(bytes, static_cast<double>(time.count()));
}

SpillWriter& WriterServices::spill_writer() {
  if (!spill_writer_) {
    spill_writer_.emplace(TaskScope{spill_memory_, scope_.scratch, scope_.cancel, scope_.metrics});
  }
  return *spill_writer_;
}

std::uint32_t WriterServices::close_spill() {
  spills_.push_back(std::make_unique<SpillInProgress>(spill_writer().finish(), scope_.memory));
  spill_writer_.reset();
  return static_cast<std::uint32_t>(spills_.size() - 1);
}

ByteView WriterServices::next_bytes(std::uint32_t spill, std::size_t limit) {
  std::unique_ptr<SpillInProgress>& state = spills_.at(spill);
  if (state && state->rest.empty()) {
    state->memory.require(Spill::kPage, "a spill's buffer");
    state->page.clear();
    if (state->reader.read(state->page)) {
      state->rest = state->page.view();
    } else {
      state.reset();
    }
  }
  if (!state) return {};
  const ByteView bytes = state->rest.first(std::min(limit, state->rest.size()));
  state->rest = state->rest.subspan(bytes.size());
  return bytes;
}

}  // namespace faro
