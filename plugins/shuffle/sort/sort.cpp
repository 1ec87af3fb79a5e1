#include <array>
#include <vector>

#include "faro/kit/partition_buffers.h"
#include "faro/kit/plugin.h"
#include "faro/kit/shuffle.h"
#include "spark_files.h"
#include "spills.h"

namespace faro {
namespace {

constexpr std::array kSettings{kChecksumEnabled, kChecksumAlgorithm};

/// Writes one file in the order of partitions. Spills are merged as bytes, without decompressing.
class SortWriter {
 public:
  static constexpr kit::Info kInfo{
      .name = "sort",
      .aliases =
          "tungsten-sort,org.apache.spark.shuffle.sort.SortShuffleManager,"
          "io.faro.spark.FaroShuffleManager",
      .summary = "Spark's data, index and checksum files, one set per map task",
      .settings = kSettings};

  explicit SortWriter(kit::MapTask task)
      : task_(task),
        buffers_(task, task.partitions() * SparkFiles::kBytesPerPartition, [this] { spill(); }) {}

  void write(const faro_rows& rows) { buffers_.write(rows); }

  void spill() {
    if (buffers_.empty()) return;
    const kit::PartitionBuffers::PieceSink sink = [&](std::uint32_t partition, ByteView piece) {
      write_frame(task_, partition, piece);
    };
    for (std::uint32_t partition = 0; partition < task_.partitions(); ++partition) {
      buffers_.drain(partition, sink);
    }
    spills_.push_back(task_.end_spill());
    buffers_.clear();
  }

  void finish() {
    if (!spills_.empty() && !buffers_.leaves_room_for(memory_to_open(spills_.size()))) spill();
    SparkFiles files(task_);
    const kit::PartitionBuffers::PieceSink sink = [&](std::uint32_t partition, ByteView bytes) {
      files.append(partition, bytes);
    };
    std::vector<SpillCursor> spills = open_spills(task_, spills_);
    for (std::uint32_t partition = 0; partition < task_.partitions(); ++partition) {
      for (SpillCursor& spill : spills) spill.copy(partition, sink);
      buffers_.drain(partition, sink);
    }
    files.finish();
  }

 private:
  kit::MapTask task_;
  kit::PartitionBuffers buffers_;
  std::vector<std::uint32_t> spills_;
};

}  // namespace
}  // namespace faro

FARO_PLUGIN(faro::kit::shuffle<faro::SortWriter>());
