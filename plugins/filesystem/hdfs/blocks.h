#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "client.h"

namespace faro::hdfs {

/// Tells which machines hold a range of a file. It is shared between threads.
class BlockPlaces {
 public:
  /// Each comes by its name and by its address. Those that hold less than half as much of the range
  /// as another are left out.
  void locate(Client& client, const std::string& url, std::uint64_t start, std::uint64_t end,
              const kit::AddLocation& add);

 private:
  struct Replica {
    std::string host_name;
    std::string address;
    std::string rack;
  };
  struct Block {
    std::uint64_t start;
    std::uint64_t end;
    std::vector<Replica> replicas;
  };

  static Block block_of(const Java& java, jobject location);

  // The splits of a file are located one after the other, and share one call to the NameNode.
  std::mutex mutex_;
  std::string url_;
  std::chrono::steady_clock::time_point expiry_;
  std::vector<Block> blocks_;
};

}  // namespace faro::hdfs
