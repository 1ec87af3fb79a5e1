#include "object_store.h"

#include <functional>
#include <set>

#include "faro/base/error.h"

namespace faro::test {

class ObjectStore::Reader final : public ReadableFile {
 public:
  explicit Reader(Object object) : object_(std::move(object)) {}

  FileStatus status() const override {
    return {FileStatus::Kind::file, false, object_.content.size(), object_.version,
            object_.version};
  }
  std::size_t read_at(std::uint64_t offset, MutableByteView into) const override {
    if (offset >= object_.content.size()) return 0;
    return object_.content.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
  }

 private:
  Object object_;
};

class ObjectStore::Writer final : public StagedFile {
 public:
  Writer(std::string key, std::function<void(const std::string&, std::string)> store)
      : key_(std::move(key)), store_(std::move(store)) {}

  void append(ByteView bytes) override { content_ += as_text(bytes); }
  void close() override { store_(key_, std::move(content_)); }
  Bytes receipt() const override { return to_bytes(as_bytes(key_)); }

 private:
  std::string key_;
  std::function<void(const std::string&, std::string)> store_;
  std::string content_;
};

class ObjectStore::Committer final : public OutputCommitter {
 public:
  Committer(ObjectStore& store, std::string folder, std::string job)
      : store_(&store), folder_(std::move(folder)), job_(std::move(job)) {}

  void set_up(IfExists if_exists) override {
    if (if_exists != IfExists::refuse) throw Error(ErrorCode::unsupported, "it only creates");
    if (store_->stat(folder_).kind != FileStatus::Kind::missing)
      throw Error(ErrorCode::invalid_argument, folder_ + " exists already");
  }
  std::unique_ptr<StagedFile> create(const std::string& name, AttemptId attempt) override {
    const std::string key = job_ + " " + std::to_string(attempt.value) + " " + name;
    const std::lock_guard lock(store_->mutex_);
    store_->uploads_[key];
    return std::make_unique<Writer>(
        key, [store = store_](const std::string& upload, std::string content) {
          const std::lock_guard closing(store->mutex_);
          if (store->uploads_.contains(upload)) store->uploads_[upload] = std::move(content);
        });
  }
  void commit(std::span<const Bytes> receipts) override {
    const std::lock_guard lock(store_->mutex_);
    for (const Bytes& receipt : receipts) {
      const std::string key(as_text(receipt));
      store_->put(folder_ + "/" + key.substr(key.rfind(' ') + 1),
                  store_->uploads_.extract(key).mapped());
    }
    store_->put(folder_ + "/_SUCCESS", "");
  }
  void clean_up() noexcept override {
    const std::lock_guard lock(store_->mutex_);
    std::erase_if(store_->uploads_,
                  [&](const auto& entry) { return entry.first.starts_with(job_); });
  }

 private:
  ObjectStore* store_;
  std::string folder_;
  std::string job_;
};

void ObjectStore::put(const std::string& path, std::string content) {
  const std::lock_guard lock(mutex_);
  objects_[path] = {std::move(content), ++versions_};
}

std::vector<std::string> ObjectStore::paths() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> all;
  all.reserve(objects_.size());
  for (const auto& [path, object] : objects_) all.push_back(path);
  return all;
}

std::string ObjectStore::get(const std::string& path) const {
  const std::lock_guard lock(mutex_);
  return objects_.at(path).content;
}

std::size_t ObjectStore::open_uploads() const {
  const std::lock_guard lock(mutex_);
  return uploads_.size();
}

FileStatus ObjectStore::stat(const std::string& path) {
  const std::lock_guard lock(mutex_);
  if (objects_.contains(path)) return open(path)->status();
  return {list(path).empty() ? FileStatus::Kind::missing : FileStatus::Kind::folder};
}

std::vector<std::string> ObjectStore::list(const std::string& folder) {
  const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  std::set<std::string> entries;
  for (const std::string& path : paths()) {
    if (path.starts_with(prefix)) entries.insert(path.substr(0, path.find('/', prefix.size())));
  }
  return {entries.rbegin(), entries.rend()};  // No order is promised.
}

std::unique_ptr<ReadableFile> ObjectStore::open(const std::string& path) {
  const std::lock_guard lock(mutex_);
  if (!objects_.contains(path)) throw Error(ErrorCode::io, "there is no object " + path);
  return std::make_unique<Reader>(objects_[path]);
}

std::vector<std::string> ObjectStore::locations(const std::string&, ByteRange range) {
  return {range.start == 0 ? "first" : "later"};
}

std::unique_ptr<WritableFile> ObjectStore::create(const std::string& path, WriteMode) {
  return std::make_unique<Writer>(path, std::bind_front(&ObjectStore::put, this));
}

void ObjectStore::remove(const std::string& folder) noexcept {
  const std::lock_guard lock(mutex_);
  std::erase_if(objects_, [&](const auto& entry) { return entry.first.starts_with(folder + "/"); });
}

std::unique_ptr<OutputCommitter> ObjectStore::committer(const std::string& folder,
                                                        const std::string& job) {
  return std::make_unique<Committer>(*this, folder, job);
}

}  // namespace faro::test
