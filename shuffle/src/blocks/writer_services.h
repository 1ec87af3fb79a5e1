#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "blocks/codec_chooser.h"
#include "blocks/output_files.h"
#include "blocks/prepaid_budget.h"
#include "faro/abi/shuffle.h"
#include "faro/shuffle/detail/pieces.h"
#include "faro/shuffle/detail/spill.h"

namespace faro {

/// The host's side of a faro_map_task.
class WriterServices : faro_map_task {
 public:
  WriterServices(ShuffleManager& owner, OutputId output, std::uint32_t partition_count,
                 OutputFiles& files, const TaskScope& scope);

  faro_map_task* table() { return this; }
  /// The memory that the plugin holds.
  std::size_t held() const { return memory_.size(); }
  /// Null unless the codec is chosen for each piece.
  const CodecChooser* chooser() const { return chooser_ ? &*chooser_ : nullptr; }
  /// Notes how long an output's bytes took to get to where they stay.
  void note_stored(std::uint64_t bytes, std::chrono::nanoseconds time) const;

 private:
  struct SpillInProgress {
    SpillInProgress(Spill written, MemoryBudget& budget)
        : spill(std::move(written)), reader(spill), memory(budget) {}

    Spill spill;
    SpillReader reader;
    Reservation memory;
    Buffer page;
    ByteView rest;
  };

  static WriterServices& self(faro_map_task* task) { return *static_cast<WriterServices*>(task); }
  void try_block_size(std::size_t size);
  SpillWriter& spill_writer();
  std::uint32_t close_spill();
  ByteView next_bytes(std::uint32_t spill, std::size_t limit);

  OutputFiles* files_;
  TaskScope scope_;
  Reservation memory_;
  PrepaidBudget spill_memory_;  // Prepaid, since a spill comes when memory has run out.
  PieceCompressor compressor_;
  CodecAdvice* advice_;
  std::optional<CodecChooser> chooser_;
  std::optional<SpillWriter> spill_writer_;
  std::vector<std::unique_ptr<SpillInProgress>> spills_;  // Null once read to the end.
};

}  // namespace faro
