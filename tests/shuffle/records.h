#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faro/serde/ownership.h"
#include "faro/shuffle/batch.h"

namespace faro::test {

using Pair = std::pair<std::string, std::int64_t>;
using Views = std::pair<std::string_view, std::string_view>;
using Texts = Owned<Views>;

/// Keeps what it is given.
template <class T>
struct Collected final : Sink {
  void push(const Batch& batch) override {
    for (const T& record : batch.as<T>()) records.push_back(to_owned(record));
  }
  std::vector<Owned<T>> records;
};

/// Notes the most memory that the records of one batch have owned.
struct MostOwned final : Sink {
  void push(const Batch& batch) override {
    std::size_t owned = 0;
    for (const Pair& pair : batch.as<Pair>()) owned += heap_bytes(pair);
    bytes = std::max(bytes, owned);
    count += batch.count;
  }
  std::size_t bytes = 0;
  std::size_t count = 0;
};

/// Keys that are too long to lie in a string itself. About one in a hundred has 20,000 bytes.
inline std::vector<Pair> a_few_long_keys(std::size_t count) {
  std::mt19937_64 random(1);
  std::vector<Pair> pairs(count);
  for (Pair& pair : pairs) {
    pair.first = std::to_string(random());
    pair.first.resize(random() % 100 == 0 ? 20'000 : 20, '.');
  }
  return pairs;
}

/// In batches of changing sizes, of at most `most` records.
template <class T>
void push_all(const std::vector<T>& records, Sink& out, std::size_t most = kMaxBatch) {
  for (std::size_t done = 0, count = 0; done < records.size(); done += count) {
    count = std::min(records.size() - done, most - done % 7 * most / 7);
    out.push({records.data() + done, count, {}});
  }
}

/// The same as views, whose bytes are overwritten after each batch.
inline void push_as_views(const std::vector<Texts>& records, Sink& out,
                          std::size_t most = kMaxBatch) {
  std::string backing;
  SinkOf as_views([&](const Batch& batch) {
    backing.clear();
    for (const auto& [key, value] : batch.as<Texts>()) backing.append(key).append(value);
    std::vector<Views> views;
    std::string_view rest = backing;
    for (const auto& [key, value] : batch.as<Texts>()) {
      views.emplace_back(rest.substr(0, key.size()), rest.substr(key.size(), value.size()));
      rest.remove_prefix(key.size() + value.size());
    }
    out.push({views.data(), views.size(), as_bytes(backing)});
    backing.assign(backing.size(), '#');
  });
  push_all(records, as_views, most);
}

}  // namespace faro::test
