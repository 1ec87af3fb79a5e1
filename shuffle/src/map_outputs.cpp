#include "faro/shuffle/map_outputs.h"

#include <string_view>
#include <utility>

namespace faro {

void MapOutputs::Shuffle::lose(Map& map) {
  map.present = false;
  map.status->sizes = Bytes();
  --present;
}

void MapOutputs::add_shuffle(ShuffleId shuffle, std::uint32_t maps) {
  const std::lock_guard lock(mutex_);
  shuffles_[shuffle].maps.resize(maps);
}

void MapOutputs::remove_shuffle(ShuffleId shuffle) {
  const std::lock_guard lock(mutex_);
  shuffles_.erase(shuffle);
}

MapOutputs::Verdict MapOutputs::offer(ShuffleId shuffle, std::uint32_t map, MapStatus status) {
  const std::lock_guard lock(mutex_);
  const auto found = shuffles_.find(shuffle);
  if (found == shuffles_.end()) return Verdict::rejected;
  Map& entry = found->second.maps.at(map);
  if (entry.present) return Verdict::rejected;
  const bool changed = entry.status && entry.status->row_checksum != status.row_checksum;
  entry = {std::move(status), true};
  ++found->second.present;
  return changed ? Verdict::changed : Verdict::accepted;
}

bool MapOutputs::lose(OutputId output, std::uint32_t map) {
  const std::lock_guard lock(mutex_);
  const auto found = shuffles_.find(output.shuffle);
  if (found == shuffles_.end()) return false;
  Map& entry = found->second.maps.at(map);
  if (!entry.present || entry.status->attempt != output.attempt) return false;
  found->second.lose(entry);
  return true;
}

void MapOutputs::lose(const Address& peer) {
  const std::lock_guard lock(mutex_);
  for (auto& [id, shuffle] : shuffles_) {
    for (Map& map : shuffle.maps) {
      if (map.present && map.status->address == peer) shuffle.lose(map);
    }
  }
}

std::vector<OutputId> MapOutputs::lose_all(ShuffleId shuffle) {
  const std::lock_guard lock(mutex_);
  std::vector<OutputId> lost;
  const auto found = shuffles_.find(shuffle);
  if (found == shuffles_.end()) return lost;
  for (Map& map : found->second.maps) {
    if (!map.present) continue;
    lost.push_back({shuffle, map.status->attempt});
    found->second.lose(map);
  }
  return lost;
}

void MapOutputs::reset(ShuffleId shuffle) {
  const std::lock_guard lock(mutex_);
  const auto found = shuffles_.find(shuffle);
  if (found != shuffles_.end()) found->second = {std::vector<Map>(found->second.maps.size())};
}

bool MapOutputs::complete(ShuffleId shuffle) const {
  const std::lock_guard lock(mutex_);
  const auto found = shuffles_.find(shuffle);
  return found != shuffles_.end() && found->second.present == found->second.maps.size();
}

bool MapOutputs::has(ShuffleId shuffle, std::uint32_t map) const {
  const std::lock_guard lock(mutex_);
  return shuffles_.at(shuffle).maps.at(map).present;
}

std::optional<Address> MapOutputs::server(OutputId output, std::uint32_t map) const {
  const std::lock_guard lock(mutex_);
  const auto found = shuffles_.find(output.shuffle);
  if (found == shuffles_.end()) return std::nullopt;
  const Map& entry = found->second.maps.at(map);
  if (!entry.present || entry.status->attempt != output.attempt) return std::nullopt;
  return entry.status->address;
}

std::uint64_t MapOutputs::raw_bytes(ShuffleId shuffle) const {
  const std::lock_guard lock(mutex_);
  std::uint64_t bytes = 0;
  for (const Map& map : shuffles_.at(shuffle).maps) bytes += map.status ? map.status->raw_bytes : 0;
  return bytes;
}

BlockList MapOutputs::blocks(ShuffleId shuffle, std::uint32_t partition) const {
  const std::lock_guard lock(mutex_);
  const auto found = shuffles_.find(shuffle);
  if (found == shuffles_.end()) throw LostMapOutput({shuffle, {}}, 0, "the shuffle was removed");

  BlockList list{.shuffle = shuffle, .partition = partition};
  std::map<std::string_view, std::uint32_t> peers;
  const std::vector<Map>& maps = found->second.maps;
  for (std::uint32_t map = 0; map < maps.size(); ++map) {
    const std::optional<MapStatus>& status = maps[map].status;
    if (!maps[map].present) {
      throw LostMapOutput({shuffle, status ? status->attempt : AttemptId()}, map,
                          "it must run again");
    }
    const std::uint8_t size = status->sizes.at(partition);
    if (size == 0) continue;
    const auto [peer, added] = peers.try_emplace(status->address, list.peers.size());
    if (added) list.peers.push_back(status->address);
    list.blocks.push_back({status->attempt, map, peer->second, size});
  }
  return list;
}

}  // namespace faro
