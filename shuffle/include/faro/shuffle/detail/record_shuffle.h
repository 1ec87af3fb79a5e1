#pragma once

#include <cstdint>
#include <memory>

#include "faro/serde/serializer.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/map_status.h"
#include "faro/shuffle/task_scope.h"

#pragma GCC visibility push(default)

/// The shuffle of records, on top of that of bytes.
namespace faro {

class ShuffleManager;
struct RecordKernels;

/// Chooses the partitions of keys. It belongs to one thread.
class KeyRouter {
 public:
  virtual ~KeyRouter() = default;
  /// The keys lie `stride` bytes apart.
  virtual void route(const void* keys, std::size_t stride, std::size_t count,
                     std::uint32_t* partitions) = 0;
};

/// Writes pairs of a key and a value as one attempt's output. It belongs to one thread.
class RecordWriter final : public Sink {
 public:
  struct Spec {
    OutputId output;
    std::uint32_t partitions;
    Plan plan;  ///< For the pairs.
    const RecordKernels& kernels;
    KeyRouter& router;
    bool checksum_rows = true;  ///< False if a combiner before it takes the checksum.
  };

  RecordWriter(ShuffleManager& manager, const Spec& spec, const TaskScope& scope);
  ~RecordWriter() override;

  void push(const Batch& batch) override;
  MapStatus commit();

 private:
  class [[gnu::visibility("hidden")]] Impl;
  std::unique_ptr<Impl> impl_;
};

/// Pushes the records of the blocks, in their order. See BlockReader.
void read_records(ShuffleManager& manager, BlockList blocks, const Plan& plan,
                  const TaskScope& scope, Sink& out);

}  // namespace faro

#pragma GCC visibility pop
