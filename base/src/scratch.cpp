#include "faro/base/scratch.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <utility>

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
  // Under another name, it cannot be reached by the paths that others hold.
  const std::string moved = folder + ".removed";
  std::error_code ignored;
  remove_tree(moved);  // An earlier call may have been killed halfway.
  std::filesystem::rename(folder, moved, ignored);
  remove_tree(moved);
  remove_tree(folder);
}

OwnedFolder::OwnedFolder(const std::string& parent, std::string_view prefix) {
  std::error_code error;
  path_ = std::filesystem::absolute(parent, error) / fmt::format("{}XXXXXX", prefix);
  if (!error) std::filesystem::create_directories(parent, error);
  if (error) {
    throw Error(ErrorCode::io,
                fmt::format("cannot create {}: {}", quote_if_needed(parent), error.message()));
  }
  if (mkdtemp(path_.data()) == nullptr) throw_errno("create a folder in", parent);
}

OwnedFolder::OwnedFolder(OwnedFolder&& other) noexcept
    : path_(std::exchange(other.path_, {})), kept_(other.kept_) {}

OwnedFolder::~OwnedFolder() {
  if (!path_.empty() && !kept_) remove_tree(path_);
}

Scratch::Scratch(const std::vector<std::string>& parents, Disk& disk) : disk_(&disk) {
  if (parents.empty()) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{} names no folder", kLocalDir.key));
  }
  try {
    for (const std::string& parent : parents) folders_.emplace_back(parent, "faro-");
  } catch (const Error& error) {
    throw error.within(kLocalDir.key);
  }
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
