#include "faro/shuffle/map_writer.h"

#include <fmt/core.h>

#include <atomic>
#include <exception>
#include <optional>
#include <utility>

#include "faro/kit/boundary.h"
#include "output_files.h"
#include "writer_services.h"

namespace faro {
namespace {

struct Tally {
  std::uint64_t bytes = 0;
  std::uint64_t records = 0;
};

// What the host keeps for each partition, with the sidecar's bytes at the commit.
constexpr std::size_t kBytesPerPartition = sizeof(Tally) + sizeof(BlockEntry) + 128;

[[noreturn]] void wrong_call(const std::string& message) {
  throw Error(ErrorCode::invalid_argument, message);
}

}  // namespace

class MapWriter::Impl {
 public:
  Impl(ShuffleManager& manager, OutputId output, std::uint32_t partitions, const TaskScope& scope,
       std::map<std::string, std::string> description, OutputTarget* target)
      : manager_(&manager),
        scope_(scope),
        table_(&std::get<faro_shuffle>(manager.plugin_.component().table)),
        memory_(scope.memory),
        partitions_(partitions),
        sidecar_{.output = output, .description = std::move(description)} {
    if (partitions == 0 || partitions > kMaxShufflePartitions) {
      wrong_call(fmt::format("a shuffle has 1 to {} partitions, not {}", kMaxShufflePartitions,
                             partitions));
    }
    memory_.require(OutputFiles::kBufferSize + partitions * kBytesPerPartition,
                    "a shuffle's tables");
    tallies_.resize(partitions);
    sidecar_.blocks.resize(partitions);
    sidecar_.description[std::string(kShuffleManager.key)] = manager.plugin_.component().name;
    sidecar_.description[std::string(kCodec.key)] = manager.codec().name();
    files_.emplace(manager, sidecar_, scope, target);
    services_.emplace(manager.plugin_, manager.codec(), partitions, *files_, scope);
    void* state = nullptr;
    kit::call(table_->open_writer, services_->table(), &state);
    state_ = state;
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    take_turn();
    close();
  }

  std::uint32_t partitions() const { return partitions_; }
  const Sidecar& sidecar() const { return sidecar_; }

  void write(const Rows& rows) {
    take_turn();
    run([&] {
      scope_.cancel.check();
      count(rows);
      const faro_rows table{sizeof table, rows.data.data(), rows.ends.data(),
                            rows.partitions.data(), rows.ends.size()};
      kit::call(table_->write, *state_, &table);
      if (spill_wanted_) spill_in_turn();
    });
  }

  std::size_t spill() {
    if (busy_.exchange(true)) {
      spill_wanted_ = true;
      return 0;
    }
    if (!state_) {
      end_turn();
      return 0;
    }
    const std::size_t before = services_->held();
    std::size_t after = 0;
    try {
      run([&] {
        spill_in_turn();
        after = services_->held();
      });
    } catch (...) {
      // The writer has given up all that it held, and its own task gets the error.
    }
    return before - std::min(before, after);
  }

  MapStatus commit() {
    MapStatus status{.attempt = sidecar_.output.attempt, .address = manager_->address()};
    take_turn();
    run([&] {
      files_->check_closed_files();
      kit::call(table_->finish, *state_);
      for (std::uint32_t partition = 0; partition < partitions_; ++partition) {
        sidecar_.blocks[partition].raw_bytes = tallies_[partition].bytes;
        sidecar_.blocks[partition].records = tallies_[partition].records;
      }
      files_->commit();
      report(status);
      close();
    });
    return status;
  }

 private:
  // Not a mutex: the budget is called during a turn, and may call `spill` on the same thread.
  void take_turn() {
    while (busy_.exchange(true)) busy_.wait(true);
  }
  void end_turn() {
    busy_ = false;
    busy_.notify_all();
  }

  // Runs a step in the turn that the caller took, and ends the turn.
  template <class Step>
  void run(Step step) {
    try {
      if (failure_) std::rethrow_exception(failure_);
      if (!state_) wrong_call("this map output is committed already");
      step();
    } catch (...) {
      failure_ = std::current_exception();
      close();
      end_turn();
      throw;
    }
    end_turn();
  }

  // It also answers the requests that come while it runs.
  void spill_in_turn() {
    kit::call(table_->spill, *state_);
    spill_wanted_ = false;
  }

  void count(const Rows& rows) {
    const std::size_t size = rows.ends.size();
    if (rows.partitions.size() != size || (!rows.records.empty() && rows.records.size() != size)) {
      wrong_call("each row needs one end and one partition");
    }
    Tally* const tallies = tallies_.data();
    std::size_t start = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint32_t partition = rows.partitions[i];
      const std::size_t end = rows.ends[i];
      if (partition >= partitions_) {
        wrong_call(fmt::format("a row goes to partition {}, but there are only {}", partition,
                               partitions_));
      }
      if (end < start) wrong_call("a row ends before it starts");
      tallies[partition].bytes += end - start;
      tallies[partition].records += rows.records.empty() ? 1 : rows.records[i];
      start = end;
    }
    if (start > rows.data.size()) wrong_call("a row ends beyond the data");
  }

  void report(MapStatus& status) const {
    status.sizes.reserve(partitions_);
    for (const BlockEntry& block : sidecar_.blocks) {
      status.sizes.push_back(pack_size(block.stored_bytes));
      status.raw_bytes += block.raw_bytes;
      scope_.metrics.records_written += block.records;
      scope_.metrics.stored_bytes_written += block.stored_bytes;
    }
    scope_.metrics.raw_bytes_written += status.raw_bytes;
  }

  void close() noexcept {
    if (state_) table_->close_writer(*std::exchange(state_, std::nullopt));
    services_.reset();
    files_.reset();
  }

  ShuffleManager* manager_;
  TaskScope scope_;
  const faro_shuffle* table_;
  Reservation memory_;
  std::uint32_t partitions_;
  std::vector<Tally> tallies_;
  Sidecar sidecar_;
  std::optional<OutputFiles> files_;
  std::optional<WriterServices> services_;
  std::optional<void*> state_;  // The plugin's, while its writer is open.
  std::exception_ptr failure_;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> spill_wanted_ = false;
};

MapWriter::MapWriter(ShuffleManager& manager, OutputId output, std::uint32_t partitions,
                     const TaskScope& scope, std::map<std::string, std::string> description,
                     OutputTarget* target)
    : impl_(std::make_unique<Impl>(manager, output, partitions, scope, std::move(description),
                                   target)) {}

MapWriter::~MapWriter() = default;

std::uint32_t MapWriter::partitions() const { return impl_->partitions(); }

void MapWriter::write(const Rows& rows) { impl_->write(rows); }

std::size_t MapWriter::spill() { return impl_->spill(); }

MapStatus MapWriter::commit() { return impl_->commit(); }

std::vector<std::uint64_t> MapWriter::stored_sizes() const {
  std::vector<std::uint64_t> sizes;
  sizes.reserve(partitions());
  for (const BlockEntry& block : impl_->sidecar().blocks) sizes.push_back(block.stored_bytes);
  return sizes;
}

}  // namespace faro
