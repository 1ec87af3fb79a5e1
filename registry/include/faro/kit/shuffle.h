#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/abi/shuffle.h"
#include "faro/base/bytes.h"
#include "faro/kit/boundary.h"
#include "faro/kit/info.h"

namespace faro::kit {

/// The host's services for a shuffle writer: see faro_map_task.
class MapTask {
 public:
  explicit MapTask(faro_map_task* task) : task_(task) {}

  Settings settings() const { return Settings(task_->settings); }
  std::uint32_t partitions() const { return task_->partitions; }
  std::size_t block_size() const { return task_->block_size; }

  bool try_hold(std::size_t bytes) const { return task_->try_hold(task_, bytes) != 0; }
  void hold(std::size_t bytes) const { call(task_->hold, task_, bytes); }

  ByteView compress(ByteView raw) const {
    faro_span piece{};
    call(task_->compress, task_, raw.data(), raw.size(), &piece);
    return view(piece);
  }

  void write_spill(ByteView bytes) const {
    call(task_->write_spill, task_, bytes.data(), bytes.size());
  }
  std::uint32_t end_spill() const {
    std::uint32_t spill = 0;
    call(task_->end_spill, task_, &spill);
    return spill;
  }
  ByteView read_spill(std::uint32_t spill, std::size_t limit) const {
    faro_span bytes{};
    call(task_->read_spill, task_, spill, limit, &bytes);
    return view(bytes);
  }

  void write_block(std::uint32_t partition, std::uint32_t file, ByteView bytes) const {
    call(task_->write_block, task_, partition, file, bytes.data(), bytes.size());
  }
  void write_file(const char* suffix, ByteView bytes) const {
    call(task_->write_file, task_, suffix, bytes.data(), bytes.size());
  }

 private:
  static ByteView view(faro_span span) {
    return {static_cast<std::uint8_t*>(span.data), span.size};
  }

  faro_map_task* task_;
};

/// The table of a shuffle manager whose functions mean what those of faro_shuffle do:
///
///     struct Example {
///       static constexpr Info kInfo{...};
///       explicit Example(MapTask);
///       void write(const faro_rows&);
///       void spill();
///       void finish();
///     };
template <class Writer>
const faro_shuffle* shuffle() {
  static const faro_shuffle table{
      .struct_size = sizeof(faro_shuffle),
      .info = detail::info_of<Writer>(),
      .flags = 0,
      .open_writer =
          [](faro_map_task* task, void** state, faro_error* error) {
            return guard(error, [&] { *state = new Writer(MapTask(task)); });
          },
      .write =
          [](void* state, const faro_rows* rows, faro_error* error) {
            return guard(error, [&] { static_cast<Writer*>(state)->write(*rows); });
          },
      .spill =
          [](void* state, faro_error* error) {
            return guard(error, [&] { static_cast<Writer*>(state)->spill(); });
          },
      .finish =
          [](void* state, faro_error* error) {
            return guard(error, [&] { static_cast<Writer*>(state)->finish(); });
          },
      .close_writer = [](void* state) { delete static_cast<Writer*>(state); }};
  return &table;
}

}  // namespace faro::kit
