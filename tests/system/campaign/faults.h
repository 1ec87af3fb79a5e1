#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "faro/base/disk.h"

namespace faro::test {

/// What a task does to its own process, or to its application's scratch files.
struct Fault {
  enum class Kind : std::uint8_t {
    damage,      ///< Changes bytes of some files, or cuts them short.
    remove,      ///< Deletes some files.
    fill,        ///< A few writes to the `filling_disk` find no space.
    stay_full,   ///< All do, until `free_disk`.
    kill,        ///< This and the later ones are for executor processes.
    pause,       ///< For up to 0.3 s.
    freeze,      ///< For good.
    disconnect,  ///< Breaks some of its connections.
  };
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"damage", "remove", "fill", "stay_full", "kill", "pause", "freeze", "disconnect"});

  Kind kind;
  std::uint64_t seed;

  std::string_view name() const { return kNames.at(static_cast<std::size_t>(kind)); }
  void strike(const std::string& scratch) const;
};

/// The local disk, until a fault fills it.
Disk& filling_disk();
void free_disk();

}  // namespace faro::test
