#pragma once

#include <cstdint>
#include <deque>

#include "executor/executor.h"

namespace faro {

/// Asks the driver where the blocks of one shuffle are. A round trip can take longer than reading a
/// small partition, so it also asks for those that come next. It belongs to one reader.
class BlockLister {
 public:
  BlockLister(ExecutorLink& link, const CancelFlag& cancel, ShuffleId shuffle, MapRange maps = {})
      : link_(&link), cancel_(&cancel), shuffle_(shuffle), maps_(maps) {}

  /// `wanted` counts this partition and those that will likely be read after it. Throws
  /// LostMapOutput if the driver knows of no output for one of the maps.
  const BlockList& list(std::uint32_t partition, std::uint32_t wanted);

 private:
  ExecutorLink* link_;
  const CancelFlag* cancel_;
  ShuffleId shuffle_;
  MapRange maps_;
  std::deque<BlockList> ahead_;
};

}  // namespace faro
