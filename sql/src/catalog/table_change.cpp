#include "catalog/table_change.h"

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "faro/base/detail/hex.h"
#include "faro/base/log.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

using Lock = FolderLocks::Lock;

constexpr std::chrono::milliseconds kLockPoll(5);
// Spark does not know about litter, and would read the old files with the new. So they cannot stay
// for as long as any reader likes.
constexpr std::chrono::seconds kLongestWaitForReaders(10);

void warn_of_catalog(Warehouse& warehouse, const std::string& message) {
  stderr_logger(warehouse.session().context().conf(), "sql")(LogLevel::warn, message);
}

void await_readers(Warehouse& warehouse, FolderLocks& locks, Lock readers) {
  if (warehouse.session().end_lease) warehouse.session().end_lease();
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForReaders;
  while (!locks.try_take(readers) && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(kLockPoll);
  locks.release(readers);
}

void remove_for_sure(FileSystem& files, const std::string& path) {
  files.remove(path);
  for (const std::string& left : {path, path + ".removed"}) {
    if (files.stat(left).kind != FileStatus::Kind::missing)
      throw Error(ErrorCode::io, "cannot remove " + quote_if_needed(left));
  }
}

std::set<std::string> files_of_failed(Warehouse& warehouse, const std::string& location,
                                      const Litter& litter) {
  warehouse.files_at(location).committer(warehouse.path_of(location), litter.job)->clean_up();
  if (litter.whole_if_failed) return {""};
  std::set<std::string> paths;
  for (const DataFolder& folder : walk_folders(warehouse, location)) {
    // It may have died between making a folder and filling it. This has the folder pruned.
    if (folder.paths.empty() && !folder.folder.empty())
      paths.insert(folder.folder + "/" + litter.job);
    for (const std::string& path : folder.paths) {
      if (path.find(litter.job) != std::string::npos) paths.insert(path);
    }
  }
  return paths;
}

// The caller has the writer's lock.
void remove_litter(Warehouse& warehouse, const std::string& location, FolderLocks& locks) {
  Litter litter = warehouse.metastore().litter(location);
  if (litter.job.empty() && litter.paths.empty()) return;
  warehouse.check_unlinked(location);
  if (!litter.paths.empty()) await_readers(warehouse, locks, Lock::readers);
  if (!litter.job.empty()) litter.paths.merge(files_of_failed(warehouse, location, litter));

  FileSystem& files = warehouse.files_at(location);
  const std::string top = warehouse.path_of(location);
  std::set<std::string, std::greater<>> folders;  // The deepest come first.
  for (const std::string& path : litter.paths) {
    remove_for_sure(files, path.empty() ? top : top + "/" + path);
    if (path.empty()) continue;
    const std::size_t name = path.rfind('/') + 1;
    files.remove(fmt::format("{}/{}.{}.crc", top, path.substr(0, name), path.substr(name)));
    for (std::size_t end = 0; (end = path.find('/', end + 1)) != std::string::npos;)
      folders.insert(path.substr(0, end));
  }
  locks.take(Lock::listing);
  for (const std::string& folder : folders) warehouse.remove_if_empty(location + "/" + folder);
  warehouse.metastore().put(location, {});
  locks.release(Lock::listing);
}

// What cannot be removed stays on record, so that readers go on skipping it.
void try_to_remove_litter(Warehouse& warehouse, const std::string& location, FolderLocks& locks) {
  try {
    remove_litter(warehouse, location, locks);
  } catch (...) {
    warn_of_catalog(warehouse, fmt::format("old files stay in {}: {}",
                                           quote_if_needed(warehouse.path_of(location)),
                                           current_error().what()));
  }
}

}  // namespace

TableChange::TableChange(Warehouse& warehouse, std::string location)
    : warehouse_(&warehouse),
      location_(std::move(location)),
      locks_(warehouse.metastore().create(), location_) {
  sweep_litter(warehouse);
  for (const Lock lock : {Lock::queue, Lock::writer}) {
    // It waits in the session's connection, which is what a cancel interrupts.
    while (!locks_.try_take(lock)) warehouse.session().connection().run("SELECT sleep_ms(20)");
  }
  locks_.release(Lock::queue);
  remove_litter(warehouse, location_, locks_);
}

TableChange::~TableChange() { try_to_remove_litter(*warehouse_, location_, locks_); }

std::string TableChange::begin(bool whole) {
  warehouse_->check_unlinked(location_);
  std::string job = random_hex(16);
  warehouse_->metastore().put(location_, {job, {}, whole});
  return job;
}

void TableChange::commit(std::set<std::string> outdated, const std::function<void()>& change) {
  if (!outdated.empty()) {
    warehouse_->check_unlinked(location_);
    // Those who came during the last commit must go before others take their place.
    await_readers(*warehouse_, locks_, Lock::late_readers);
  }
  locks_.take(Lock::listing);
  warehouse_->metastore().change([&] {
    change();
    warehouse_->metastore().put(location_, {"", std::move(outdated)});
  });
  locks_.release(Lock::listing);
}

std::optional<LockedTable> lock_table(Warehouse& warehouse, const TableName& name) {
  std::unique_ptr<TableChange> change;
  while (std::optional<TableEntry> entry = warehouse.metastore().find(name)) {
    if (entry->kind == TableEntry::Kind::view) return LockedTable{*std::move(entry), nullptr};
    if (change && change->location() == entry->location)
      return LockedTable{*std::move(entry), std::move(change)};
    change.reset();
    change = std::make_unique<TableChange>(warehouse, entry->location);
  }
  return std::nullopt;
}

void sweep_litter(Warehouse& warehouse) {
  if (!warehouse.metastore().is_writable()) return;
  for (const std::string& location : warehouse.metastore().littered_locations()) {
    FolderLocks locks(warehouse.metastore().folder(), location);
    if (locks.try_take(Lock::writer)) try_to_remove_litter(warehouse, location, locks);
  }
}

}  // namespace faro::sql
