#include "faro/base/scratch.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <thread>
#include <utility>

#include "faro/base/detail/hex.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro {
namespace {

// remove_all gives up when somebody else takes away or adds an entry below it.
void remove_tree(const std::string& folder) noexcept {
  constexpr int kMostTries = 2000;  // A network file system may keep listing what is gone.
  std::error_code error;
  for (int tries = 0; tries < kMostTries; ++tries) {
    std::filesystem::remove_all(folder, error);
    if (error != std::errc::no_such_file_or_directory && error != std::errc::directory_not_empty)
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace

void remove_while_in_use(const std::string& folder) noexcept {
  // The folder is renamed first, so that others cannot create files in it through their paths.
  const std::string moved = folder + ".removed";
  std::error_code ignored;
  remove_tree(moved);  // An earlier call may have been killed halfway.
  std::filesystem::rename(folder, moved, ignored);
  remove_tree(moved);
  remove_tree(folder);
}

OwnedFolder::OwnedFolder(const std::string& parent, std::string_view prefix, FolderAccess access)
    : process_(getpid()) {
  std::error_code error;
  const std::string stem = std::filesystem::absolute(parent, error) / prefix;
  if (!error) std::filesystem::create_directories(parent, error);
  if (error) {
    throw Error(ErrorCode::io,
                fmt::format("cannot create {}: {}", quote_if_needed(parent), error.message()));
  }
  // mkdtemp knows only one mode, and a later chmod would undo what a default ACL grants.
  while (true) {
    path_ = stem + random_hex(6);
    if (mkdir(path_.c_str(), access == FolderAccess::owner ? 0700 : 0777) == 0) return;
    if (errno != EEXIST) throw_errno("create a folder in", parent);
  }
}

OwnedFolder::OwnedFolder(OwnedFolder&& other) noexcept
    : path_(std::exchange(other.path_, {})), process_(other.process_), kept_(other.kept_) {}

OwnedFolder::~OwnedFolder() {
  if (!path_.empty() && !kept_ && process_ == getpid()) remove_tree(path_);
}

Scratch::Scratch(const std::vector<std::string>& parents, Disk& disk) : disk_(&disk) {
  if (parents.empty()) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{} names no folder", kLocalDir.key));
  }
  std::vector<std::string> causes;
  for (const std::string& parent : parents) {
    try {
      folders_.emplace_back(parent, "faro-");
    } catch (const Error& error) {
      causes.emplace_back(error.what());
      warnings_.push_back(
          fmt::format("{}: {}; going on with the other folders", kLocalDir.key, error.what()));
    }
  }
  if (folders_.empty()) throw Error(ErrorCode::io, join(causes, "; ")).within(kLocalDir.key);
}

std::vector<std::string> Scratch::folders() const {
  std::vector<std::string> paths;
  paths.reserve(folders_.size());
  for (const OwnedFolder& folder : folders_) paths.push_back(folder.path());
  return paths;
}

const std::string& Scratch::folder(std::uint64_t key) const {
  return folders_[key % folders_.size()].path();
}

std::string Scratch::unique_path(std::string_view prefix) {
  const std::uint64_t number = next_++;
  // The dot keeps the number apart from a prefix that ends in a digit.
  return fmt::format("{}/{}.{}", folder(number), prefix, number);
}

void Scratch::keep() {
  for (OwnedFolder& folder : folders_) folder.keep();
}

}  // namespace faro
