#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "faro/shuffle/embed_cpp.h"
#include "support/temp_dir.h"

namespace faro::test {

/// A host's memory manager.
class Ledger {
 public:
  Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  /// Fails the test unless all was released.
  ~Ledger();

  const faro_memory* hooks() const { return &hooks_; }

  std::atomic<std::size_t> held = 0;
  std::size_t limit = SIZE_MAX;
  /// Each runs inside its hook. The first may deny the request.
  std::function<bool(std::size_t bytes, bool required)> on_reserve;
  std::function<void()> on_release;

 private:
  faro_memory hooks_;
};

/// An instance with a scratch folder of its own.
struct Host {
  explicit Host(std::vector<const char*> settings = {}, faro_options options = {});

  /// The names of the files in its scratch folder, sorted.
  std::vector<std::string> files() const;

  TempDir scratch;
  embed::Instance faro;
};

/// Makes a host the owner of the one map output in a folder of golden/, and returns its status.
Bytes adopt_golden(Host& host, const std::string& name);

std::vector<std::string> files_in(const std::string& folder);

using Partitions = std::map<std::uint32_t, std::vector<std::string>>;

/// Random rows that hardly compress, and what a reader should make of them.
class Rows {
 public:
  explicit Rows(std::uint32_t partitions) : partitions_(partitions) {}

  void write(embed::Writer& writer, std::size_t count, std::size_t longest = 2000);
  /// One whole map.
  Bytes commit(const Host& host, std::uint32_t map, std::size_t count, std::size_t longest = 2000);

  Partitions expected;

 private:
  std::uint64_t random();

  std::uint32_t partitions_;
  std::uint64_t state_ = 1;
};

/// A reader of all partitions of all of these maps.
embed::Reader open_all(const Host& host, const std::vector<Bytes>& statuses,
                       faro_reader_options options = {});
Partitions read_rows(embed::Reader& reader);
Partitions read_all(const Host& host, const std::vector<Bytes>& statuses);

}  // namespace faro::test
