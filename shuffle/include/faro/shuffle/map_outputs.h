#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "faro/shuffle/map_status.h"

#pragma GCC visibility push(default)

namespace faro {

/// Which attempt won each map, and so where each block is. It is shared between threads.
class MapOutputs {
 public:
  enum class Verdict : std::uint8_t {
    accepted,
    changed,   ///< Accepted, but its rows are not those of the lost output that it replaces.
    rejected,  ///< Another attempt has won, or the shuffle is gone.
  };

  /// It tracks `maps` maps, numbered from `first_map` on.
  void add_shuffle(ShuffleId shuffle, std::uint32_t maps, std::uint32_t first_map = 0);
  void remove_shuffle(ShuffleId shuffle);

  Verdict offer(ShuffleId shuffle, std::uint32_t map, MapStatus status);
  /// Returns false, and does nothing, unless that attempt is the map's winner.
  bool lose(OutputId output, std::uint32_t map);
  /// Marks every output that a peer serves as lost.
  void lose(const Address& peer);
  /// Marks each output of a shuffle as lost, and returns them.
  std::vector<OutputId> lose_all(ShuffleId shuffle);
  /// As `lose_all`, and forgets the row checksums, so that no rerun counts as changed.
  void reset(ShuffleId shuffle);

  /// Whether the shuffle is known and each of its maps has an output.
  bool complete(ShuffleId shuffle) const;
  bool has(ShuffleId shuffle, std::uint32_t map) const;
  /// Who serves that attempt, if it is the map's winner.
  std::optional<Address> server(OutputId output, std::uint32_t map) const;
  std::uint64_t raw_bytes(ShuffleId shuffle) const;
  /// The statuses of a complete shuffle, in the order of their maps.
  std::vector<MapStatus> statuses(ShuffleId shuffle) const;
  /// Throws LostMapOutput if one of the maps has no output.
  BlockList blocks(ShuffleId shuffle, std::uint32_t partition, MapRange maps = {}) const;

 private:
  struct Map {
    std::optional<MapStatus> status;  // Stays, without its sizes, when the output is lost.
    bool present = false;
  };
  struct Shuffle {
    std::vector<Map> maps;
    std::size_t present = 0;
    std::uint32_t first_map = 0;

    void lose(Map& map);
  };

  mutable std::mutex mutex_;
  std::map<ShuffleId, Shuffle> shuffles_;
};

}  // namespace faro

#pragma GCC visibility pop
