#include "files/store_output.h"

#include <fmt/core.h>

#include <atomic>
#include <set>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/detail/hex.h"
#include "faro/base/text.h"

namespace faro {
namespace {

constexpr std::string_view kSuccess = "_SUCCESS";

bool is_at(const Store& store, const std::string& url) {
  return store.stat(url).kind != FileStatus::Kind::missing;
}

/// Its receipt is its name in the output, and then `place` and what the store gave.
class NamedFile final : public StagedFile {
 public:
  NamedFile(std::unique_ptr<StagedFile> file, const std::string& name, std::string_view place = {})
      : file_(std::move(file)) {
    append_sized(start_, name);
    start_.append(as_bytes(place));
  }

  void append(ByteView bytes) override { file_->append(bytes); }
  void close() override {
    file_->close();
    start_.append(file_->receipt());
  }
  Bytes receipt() const override { return to_bytes(start_.view()); }

 private:
  std::unique_ptr<StagedFile> file_;
  Buffer start_;
};

struct Winner {
  std::string name;
  ByteView staged;
};

class StoreCommitter : public OutputCommitter {
 public:
  StoreCommitter(std::shared_ptr<Store> store, std::string folder, std::string job)
      : store_(std::move(store)), folder_(std::move(folder)), job_(std::move(job)) {}

  void set_up(IfExists if_exists) override {
    store().check_writable(folder_);
    if (url_above(folder_) == folder_) refuse("is a root; name a folder in it");
    if_exists_ = if_exists;
    is_there();
    is_set_up_ = true;
  }

 protected:
  const Store& store() const { return *store_; }
  const std::string& folder() const { return folder_; }
  const std::string& job() const { return job_; }
  IfExists if_exists() const { return if_exists_; }
  bool is_set_up() const { return is_set_up_; }

  // Throws if it is, and must not be.
  bool is_there() const {
    const FileStatus::Kind kind = store().stat(folder_).kind;
    if (kind == FileStatus::Kind::missing) return false;
    if (if_exists_ == IfExists::refuse)
      refuse("exists already; remove it or choose another folder");
    if (kind != FileStatus::Kind::folder) refuse("is a file; remove it or choose another folder");
    return true;
  }

  static std::vector<Winner> winners_of(std::span<const Bytes> receipts) {
    std::vector<Winner> winners;
    for (const Bytes& receipt : receipts) {
      ByteCursor in(receipt, "a task's receipt is cut short");
      winners.push_back({std::string(in.sized()), in.rest()});
    }
    return winners;
  }

  /// The folders that the files will be in, if the output is at `top`.
  static std::set<std::string> folders_of(const std::vector<Winner>& winners,
                                          const std::string& top) {
    std::set<std::string> folders{top};
    for (const Winner& winner : winners) {
      for (std::string url = url_above(url_in(top, winner.name)); folders.insert(url).second;)
        url = url_above(url);
    }
    return folders;
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the output {} {}", quote_if_needed(folder_), fault));
  }

  std::shared_ptr<Store> store_;
  std::string folder_;
  std::string job_;
  IfExists if_exists_ = IfExists::refuse;
  std::atomic<bool> is_set_up_ = false;
};

/// Attempts write into a hidden folder beside the output. The commit moves the winners' files into
/// a folder inside that one, which it then renames.
class MovingCommitter final : public StoreCommitter {
 public:
  using StoreCommitter::StoreCommitter;

  void set_up(IfExists if_exists) override {
    StoreCommitter::set_up(if_exists);
    store().make_folder(staging());
  }

  std::unique_ptr<StagedFile> create(const std::string& name, AttemptId attempt) override {
    const std::string staged = fmt::format("attempt-{}-{}", attempt.value, random_hex(12));
    return std::make_unique<NamedFile>(store().create(url_in(staging(), staged), 0), name, staged);
  }

  void commit(std::span<const Bytes> receipts) override {
    const std::vector<Winner> winners = winners_of(receipts);
    if (is_there() && if_exists() == IfExists::add) return add_files(winners);
    const std::string whole = url_in(staging(), "whole");
    move_files(winners, whole);
    store().create(url_in(whole, kSuccess), 0)->close();
    if (!is_there()) return store().rename(whole, folder());
    if (if_exists() == IfExists::replace) return exchange(whole);
    // Another job has made the folder meanwhile.
    add_files(winners, whole);
  }

  void clean_up() noexcept override {
    if (is_set_up()) store().try_to_remove(staging());
  }

 private:
  std::string staging() const { return url_in(url_above(folder()), ".faro-output-" + job()); }

  // They come from where their attempts wrote them, or from a folder that they were moved to.
  void move_files(const std::vector<Winner>& winners, const std::string& to,
                  const std::string& from = {}, std::vector<char>* moved = nullptr) const {
    for (const std::string& url : folders_of(winners, to)) store().make_folder(url);
    overlap(winners.size(), [&](std::size_t i) {
      store().rename(from.empty() ? url_in(staging(), as_text(winners[i].staged))
                                  : url_in(from, winners[i].name),
                     url_in(to, winners[i].name));
      if (moved != nullptr) (*moved)[i] = 1;
    });
  }

  // If the process dies between the two renames, the old folder must not be where it would be
  // cleaned up.
  void exchange(const std::string& whole) const {
    const std::string old = staging() + ".old";
    store().rename(folder(), old);
    try {
      store().rename(whole, folder());
    } catch (const Error&) {
      store().rename(old, folder());
      throw;
    }
    store().try_to_remove(old);
  }

  // The files appear one by one. If one cannot be moved, the others go again.
  void add_files(const std::vector<Winner>& winners, const std::string& from = {}) const {
    std::vector<char> moved(winners.size());
    try {
      move_files(winners, folder(), from, &moved);
      const std::string success = url_in(folder(), kSuccess);
      if (!is_at(store(), success)) store().create(success, 0)->close();
    } catch (const Error&) {
      overlap(winners.size(), [&](std::size_t i) {
        if (moved[i] != 0) store().try_to_remove(url_in(folder(), winners[i].name));
      });
      throw;
    }
  }
};

/// Attempts stage their files at the final URLs, where nobody sees them. The commit publishes those
/// of the winners, removes what they replace, and writes `_SUCCESS`.
class PublishingCommitter final : public StoreCommitter {
 public:
  using StoreCommitter::StoreCommitter;

  std::unique_ptr<StagedFile> create(const std::string& name, AttemptId) override {
    return std::make_unique<NamedFile>(store().create(url_in(folder(), name), FARO_WRITE_STAGED),
                                       name);
  }

  void commit(std::span<const Bytes> receipts) override {
    const std::vector<Winner> winners = winners_of(receipts);
    const std::string success = url_in(folder(), kSuccess);
    Old old;
    if (is_there() && if_exists() == IfExists::replace) {
      store().remove(success);
      std::set<std::string> files;
      for (const Winner& winner : winners) files.insert(url_in(folder(), winner.name));
      find_old(folder(), files, folders_of(winners, folder()), old);
    }
    for (const std::string& url : old.in_the_way) store().remove(url);
    publish(winners, old);
    overlap(old.outdated.size(), [&](std::size_t i) { store().remove(old.outdated[i]); });
    store().create(success, 0)->close();
  }

  // Other jobs may be adding files to the same folder, so then only those that have this job's name
  // in theirs are discarded.
  void clean_up() noexcept override {
    try {
      if (is_set_up()) store().discard(folder(), if_exists() == IfExists::add ? job() : "");
    } catch (...) {
      // Nobody sees what stays staged.
    }
  }

 private:
  struct Old {
    std::set<std::string> namesakes;      // Files that new ones replace.
    std::vector<std::string> in_the_way;  // A file where a folder will be, or the reverse.
    std::vector<std::string> outdated;
  };

  void find_old(const std::string& url, const std::set<std::string>& new_files,
                const std::set<std::string>& new_folders, Old& old) const {
    for (const StoreEntry& entry : store().list(url)) {
      const bool is_folder = entry.status.kind == FileStatus::Kind::folder;
      if ((is_folder ? new_files : new_folders).contains(entry.url)) {
        old.in_the_way.push_back(entry.url);
      } else if (new_folders.contains(entry.url)) {
        find_old(entry.url, new_files, new_folders, old);
      } else if (new_files.contains(entry.url)) {
        old.namesakes.insert(entry.url);
      } else {
        old.outdated.push_back(entry.url);
      }
    }
  }

  // If one cannot be published, the others go again. One whose call failed may be there too.
  void publish(const std::vector<Winner>& winners, const Old& old) const {
    std::vector<char> tried(winners.size());
    try {
      overlap(winners.size(), [&](std::size_t i) {
        tried[i] = 1;
        store().publish(url_in(folder(), winners[i].name), winners[i].staged);
      });
    } catch (const Error& error) {
      try {
        overlap(winners.size(), [&](std::size_t i) {
          const std::string url = url_in(folder(), winners[i].name);
          if (tried[i] != 0 && !old.namesakes.contains(url)) store().remove(url);
        });
      } catch (const Error&) {
        throw Error(error.code(), fmt::format("{}; a part of the output may be left in {}",
                                              error.what(), quote_if_needed(folder())));
      }
      throw;
    }
  }
};

/// It is written under another name.
class RenamedFile final : public WritableFile {
 public:
  RenamedFile(std::shared_ptr<Store> store, const std::string& url, WriteMode mode)
      : store_(std::move(store)),
        url_(url),
        keeps_draft_(mode == WriteMode::log),
        draft_(keeps_draft_ ? url + ".inprogress"
                            : url_in(url_above(url), ".faro-" + random_hex(12))),
        file_(store_->create(draft_, keeps_draft_ ? FARO_WRITE_PRIVATE : 0)) {}
  RenamedFile(const RenamedFile&) = delete;
  RenamedFile& operator=(const RenamedFile&) = delete;
  ~RenamedFile() override {
    file_.reset();
    if (!keeps_draft_) store_->try_to_remove(draft_);
  }

  void append(ByteView bytes) override { file_->append(bytes); }
  void close() override {
    file_->close();
    if (store_->stat(url_).kind == FileStatus::Kind::file) {
      keeps_draft_ = true;  // It is about to be the only copy.
      store_->remove(url_);
    }
    store_->rename(draft_, url_);
    keeps_draft_ = true;
  }

 private:
  std::shared_ptr<Store> store_;
  std::string url_;
  bool keeps_draft_;
  std::string draft_;
  std::unique_ptr<StagedFile> file_;
};

}  // namespace

std::unique_ptr<OutputCommitter> make_store_committer(std::shared_ptr<Store> store,
                                                      std::string folder, std::string job) {
  if (store->renames())
    return std::make_unique<MovingCommitter>(std::move(store), std::move(folder), std::move(job));
  return std::make_unique<PublishingCommitter>(std::move(store), std::move(folder), std::move(job));
}

std::unique_ptr<WritableFile> create_in_store(std::shared_ptr<Store> store, const std::string& url,
                                              WriteMode mode) {
  if (store->renames()) return std::make_unique<RenamedFile>(std::move(store), url, mode);
  return store->create(url, mode == WriteMode::log ? FARO_WRITE_PRIVATE : 0);
}

}  // namespace faro
