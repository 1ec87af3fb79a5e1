#include "blocks.h"

#include <algorithm>
#include <map>

namespace faro::hdfs {

BlockPlaces::Block BlockPlaces::block_of(const Java& java, jobject location) {
  const auto texts = [&](const char* getter) {
    std::vector<std::string> all;
    java.for_each(java.call(location, {getter, "()[Ljava/lang/String;"}),
                  [&](jobject text) { all.push_back(java.text(text)); });
    return all;
  };
  const auto start = static_cast<std::uint64_t>(java.call<jlong>(location, {"getOffset", "()J"}));
  const auto size = static_cast<std::uint64_t>(java.call<jlong>(location, {"getLength", "()J"}));
  Block block{start, start + size, {}};
  const std::vector<std::string> host_names = texts("getHosts");
  const std::vector<std::string> places = texts("getTopologyPaths");  // As /RACK/ADDRESS:PORT.
  for (std::size_t i = 0; i < std::min(host_names.size(), places.size()); ++i) {
    const std::size_t slash = places[i].rfind('/');
    const std::string rack = places[i].substr(0, slash);
    // A cluster that does not know its racks has all machines in this one.
    block.replicas.push_back({host_names[i],
                              places[i].substr(slash + 1, places[i].rfind(':') - slash - 1),
                              rack == "/default-rack" ? "" : rack});
  }
  return block;
}

void BlockPlaces::locate(Client& client, const std::string& url, std::uint64_t start,
                         std::uint64_t end, const kit::AddLocation& add) {
  constexpr Method kLocations{
      "getFileBlockLocations",
      "(Lorg/apache/hadoop/fs/Path;JJ)[Lorg/apache/hadoop/fs/BlockLocation;"};
  const std::lock_guard lock(mutex_);
  if (url != url_ || std::chrono::steady_clock::now() > expiry_) {
    url_.clear();
    blocks_.clear();
    client.at(url, [&](const Java& java, jobject files, jobject path) {
      java.for_each(java.call(files, kLocations, path, jlong{0}, jlong{INT64_MAX}),
                    [&](jobject location) { blocks_.push_back(block_of(java, location)); });
    });
    url_ = url;
    expiry_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  }

  std::map<std::string, std::pair<std::uint64_t, const Replica*>> held;  // By address and rack.
  std::uint64_t most = 0;
  for (auto block = std::ranges::upper_bound(blocks_, start, {}, &Block::end);
       block != blocks_.end() && block->start < end; ++block) {
    for (const Replica& replica : block->replicas) {
      auto& [bytes, holder] = held[replica.address + replica.rack];
      bytes += std::min(end, block->end) - std::max(start, block->start);
      holder = &replica;
      most = std::max(most, bytes);
    }
  }
  for (const auto& [place, share] : held) {
    if (share.first < most / 2) continue;
    add(share.second->host_name, share.second->rack);
    add(share.second->address, share.second->rack);
  }
}

}  // namespace faro::hdfs
