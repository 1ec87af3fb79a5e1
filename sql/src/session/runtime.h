#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "duck/database.h"
#include "faro/base/scratch.h"
#include "faro/core/compute.h"
#include "files/file_table.h"

namespace faro::sql {

/// What a task must be told to find or make its session's Runtime.
struct RuntimeKey {
  std::uint64_t session = 0;
  std::string time_zone;

  Bytes encode() const;
  static RuntimeKey decode(ByteView bytes);
};

/// One process's part in a session: a database of one thread, in which each task runs its own
/// queries on its own connection. It is shared between threads.
class Runtime {
 public:
  /// In the driver. Tasks in the same process find it for as long as it lives.
  static std::shared_ptr<Runtime> create(const Conf& conf, const Registry& registry,
                                         const FileSystems& file_systems);
  /// In a task. An executor in another process makes it once, and keeps it.
  static std::shared_ptr<Runtime> of(const Compute& task, const RuntimeKey& key);

  Runtime(RuntimeKey key, const Conf& conf, const Registry& registry,
          const FileSystems& file_systems, const std::vector<std::string>& scratch_parents);
  ~Runtime();

  const RuntimeKey& key() const { return key_; }
  Database& database() { return database_; }
  const FileEnvironment& environment() const { return environment_; }
  const std::string& scratch_folder() const { return scratch_.folder(0); }
  /// The columns of a query that names no table. It remembers the last ones.
  Columns describe(const std::string& query);
  /// Calls `add`, unless it has succeeded for that name: a function is registered only once.
  void once_for(const std::string& name, const std::function<void()>& add);

 private:
  std::mutex mutex_;
  std::set<std::string> added_;
  RuntimeKey key_;
  Conf conf_;
  Registry registry_;
  FileSystems file_systems_;
  Scratch scratch_;
  Database database_;
  FileEnvironment environment_;
  std::map<std::string, Columns> described_;
};

/// The part of `spark.executor.memory` that a database may take. The rest is for faro's own
/// buffers.
std::size_t database_memory(const Conf& conf);

/// A task's memory budget for several threads, as a ScanScope needs it.
class LockedBudget final : public MemoryBudget {
 public:
  explicit LockedBudget(MemoryBudget& budget) : budget_(&budget) {}

  bool reserve(std::size_t bytes, std::size_t held, Need need) override {
    const std::lock_guard lock(mutex_);
    return budget_->reserve(bytes, held, need);
  }
  void release(std::size_t bytes) noexcept override { budget_->release(bytes); }

 private:
  MemoryBudget* budget_;
  std::mutex mutex_;
};

}  // namespace faro::sql
