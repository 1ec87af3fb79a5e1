#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faro/shuffle/manager.h"
#include "faro/shuffle/map_status.h"
#include "faro/shuffle/task_scope.h"

#pragma GCC visibility push(default)

namespace faro {

/// Row i is the bytes of `data` from `ends[i - 1]`, or 0, up to `ends[i]`.
struct Rows {
  ByteView data;
  std::span<const std::size_t> ends;
  std::span<const std::uint32_t> partitions;
  std::span<const std::uint32_t> records{};  ///< How many each row holds. If empty, one.
};

/// Takes the files of an output that its manager is not to keep or serve, and so gets no sidecar.
class OutputTarget {
 public:
  virtual ~OutputTarget() = default;
  /// An empty file for the blocks. It is not asked for if they are all empty.
  virtual std::unique_ptr<File> create_data() = 0;
  virtual void write_file(std::string_view suffix, ByteView content) = 0;
};

/// Writes one attempt's output, which nobody sees until `commit`. Without that, destruction removes
/// it. Calls may come from any thread, and take turns. After an error, all calls fail.
class MapWriter {
 public:
  /// `description` goes into the sidecar, for tools that read the rows. A `target` outlives it.
  MapWriter(ShuffleManager& manager, OutputId output, std::uint32_t partitions,
            const TaskScope& scope, std::map<std::string, std::string> description = {},
            OutputTarget* target = nullptr);
  ~MapWriter();

  std::uint32_t partitions() const;
  /// A partition's rows keep their order.
  void write(const Rows& rows);
  /// Frees what memory it can, and returns how much. It never waits, and may be called from the
  /// budget: if the writer is busy, it returns 0, and the writer spills when a `write` next ends.
  /// Its caller may be another task, so an error is kept for the next `write` or `commit`.
  std::size_t spill();
  MapStatus commit();

 private:
  class [[gnu::visibility("hidden")]] Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace faro

#pragma GCC visibility pop
