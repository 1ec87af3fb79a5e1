#include "files/store.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "faro/base/buffer.h"
#include "faro/base/text.h"
#include "faro/kit/boundary.h"

namespace faro {
namespace {

template <class... Arguments>
void call_store(std::string_view action, const std::string& url, Arguments... arguments) {
  try {
    kit::call(arguments...);
  } catch (const Error& error) {
    throw error.within(fmt::format("cannot {} {}", action, quote_if_needed(url)));
  }
}

faro_file_status blank_status() {
  faro_file_status status{};
  status.struct_size = sizeof status;
  return status;
}

StoreStatus status_from(const faro_file_status& given) {
  FileStatus::Kind kind = FileStatus::Kind::other;
  if (given.kind == FARO_PATH_MISSING) kind = FileStatus::Kind::missing;
  if (given.kind == FARO_PATH_FILE) kind = FileStatus::Kind::file;
  if (given.kind == FARO_PATH_FOLDER) kind = FileStatus::Kind::folder;
  return {{kind, false, given.size, given.identity, given.revision}, given.block_size};
}

/// What a plugin appends a few bytes to.
struct Reply : faro_buffer {
  Reply() : faro_buffer{sizeof(faro_buffer), nullptr, 0, 0, grow} {}

  static faro_status grow(faro_buffer* self, std::size_t more, faro_error* error) {
    return kit::guard(error, [&] {
      Bytes& room = static_cast<Reply*>(self)->room;
      room.resize(self->size + more);
      self->data = room.data();
      self->capacity = room.size();
    });
  }
  ByteView view() const { return {data, size}; }

  Bytes room;
};

struct EntryList : faro_listing {
  explicit EntryList(const std::string& url)
      : faro_listing{sizeof(faro_listing), take}, folder(url) {}

  static faro_status take(faro_listing* self, const char* text, const faro_file_status* status,
                          faro_error* error) {
    return kit::guard(error, [&] {
      const std::string_view name = text;
      if (name.empty() || name == "." || name == ".." || name.find('/') != std::string_view::npos) {
        throw Error(
            ErrorCode::bad_data,
            fmt::format("it holds the name {}, which no path can have; rename that", quote(name)));
      }
      auto& list = *static_cast<EntryList*>(self);
      list.entries.push_back({url_in(list.folder, name), status_from(*status)});
    });
  }

  const std::string& folder;
  std::vector<StoreEntry> entries;
};

struct LocationList : faro_locations {
  LocationList() : faro_locations{sizeof(faro_locations), take} {}

  static faro_status take(faro_locations* self, const char* host_name, const char* rack,
                          faro_error* error) {
    return kit::guard(error, [&] {
      auto& list = *static_cast<LocationList*>(self);
      if (std::ranges::count(list.hosts, host_name) == 0) list.hosts.emplace_back(host_name);
      if (rack != nullptr && std::ranges::count(list.racks, rack) == 0)
        list.racks.emplace_back(rack);
    });
  }

  std::vector<std::string> hosts;
  std::vector<std::string> racks;
};

// The ABI allows no call but the closing one after a failure, and a caller may well look for the
// cause of one.
template <class... Arguments>
void call_until_failure(std::exception_ptr& failure, const char* verb, const std::string& url,
                        Arguments... arguments) {
  if (failure) std::rethrow_exception(failure);
  try {
    call_store(verb, url, arguments...);
  } catch (const Error&) {
    failure = std::current_exception();
    throw;
  }
}

}  // namespace

class Store::Reader final : public StoreReader {
 public:
  Reader(std::shared_ptr<const Store> store, std::string url, const faro_file_status* listed)
      : store_(std::move(store)), table_(&store_->table_), url_(std::move(url)) {
    call_store("open", url_, table_->open_reader, store_->state_, url_.c_str(), listed, &state_);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() override { table_->close_reader(state_); }

  FileStatus status() const override {
    faro_file_status status = blank_status();
    use(table_->reader_status, &status);
    const StoreStatus whole = status_from(status);
    return static_cast<const FileStatus&>(whole);
  }
  void will_read(ByteRange range) const override {
    if (table_->will_read != nullptr && range.start < range.end)
      use(table_->will_read, range.start, range.end);
  }
  std::size_t read_at(std::uint64_t offset, MutableByteView into) const override {
    std::size_t got = 0;
    if (!into.empty()) use(table_->read, offset, into.data(), into.size(), &got);
    return got;
  }

 private:
  template <class Function, class... Arguments>
  void use(Function function, Arguments... arguments) const {
    call_until_failure(failure_, "read", url_, function, state_, arguments...);
  }

  std::shared_ptr<const Store> store_;
  const faro_file_system* table_;
  std::string url_;
  void* state_ = nullptr;
  mutable std::exception_ptr failure_;
};

class Store::Writer final : public StagedFile {
 public:
  Writer(std::shared_ptr<const Store> store, std::string url, std::uint32_t flags)
      : store_(std::move(store)), table_(&store_->table_), url_(std::move(url)) {
    call_store("create", url_, table_->open_writer, store_->state_, url_.c_str(), flags, &state_);
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() override { table_->close_writer(state_); }

  void append(ByteView bytes) override {
    if (!bytes.empty()) use(table_->write, bytes.data(), bytes.size());
  }
  void close() override { use(table_->finish, static_cast<faro_buffer*>(&receipt_)); }
  Bytes receipt() const override { return to_bytes(receipt_.view()); }

 private:
  template <class Function, class... Arguments>
  void use(Function function, Arguments... arguments) {
    call_until_failure(failure_, "write", url_, function, state_, arguments...);
  }

  std::shared_ptr<const Store> store_;
  const faro_file_system* table_;
  std::string url_;
  void* state_ = nullptr;
  Reply receipt_;
  std::exception_ptr failure_;
};

Store::Store(const FileSystemPlugin& plugin, const Conf& conf, std::string scheme,
             std::string authority)
    : table_(plugin.table),
      settings_(std::make_shared<Component>(Component{.settings = plugin.settings}), conf),
      scheme_(std::move(scheme)),
      authority_(std::move(authority)),
      process_(getpid()) {
  if (table_.key_prefix != nullptr) {
    const std::string prefix = to_lower(table_.key_prefix);
    for (const Conf::Entry& entry : conf.with_references_resolved().entries()) {
      if (to_lower(entry.key).starts_with(prefix))
        options_.insert(options_.end(), {entry.key.substr(prefix.size()), entry.value});
    }
  }
  for (const std::string& text : options_) option_list_.push_back(text.c_str());
  option_list_.push_back(nullptr);
  connection_ = {sizeof connection_, scheme_.c_str(), authority_.c_str(), settings_.settings(),
                 option_list_.data()};
  call_store("use", scheme_ + "://" + authority_, table_.connect, &connection_, &state_);
}

// A forked child lacks the plugin's threads, and would wait for them.
Store::~Store() {
  if (table_.disconnect != nullptr && process_ == getpid()) table_.disconnect(state_);
}

void Store::check_writable(const std::string& url) const {
  if (table_.open_writer != nullptr) return;
  throw Error(ErrorCode::unsupported, fmt::format("cannot write {}: {}:// can only be read",
                                                  quote_if_needed(url), scheme_));
}

StoreStatus Store::stat(const std::string& url) const {
  faro_file_status status = blank_status();
  call_store("reach", url, table_.stat, state_, url.c_str(), &status);
  return status_from(status);
}

std::vector<StoreEntry> Store::list(const std::string& folder) const {
  EntryList list(folder);
  call_store("list", folder, table_.list, state_, folder.c_str(), &list);
  return std::move(list.entries);
}

std::vector<std::string> Store::locate(const std::string& url, ByteRange range) const {
  LocationList list;
  if (table_.locate != nullptr)
    call_store("locate", url, table_.locate, state_, url.c_str(), range.start, range.end, &list);
  list.hosts.insert(list.hosts.end(), list.racks.begin(), list.racks.end());
  return std::move(list.hosts);
}

std::string Store::qualify(const std::string& url) const {
  if (table_.qualify == nullptr) return url;
  Reply reply;
  call_store("reach", url, table_.qualify, state_, url.c_str(), &reply);
  return std::string(as_text(reply.view()));
}

std::unique_ptr<StoreReader> Store::open(const std::string& url, const FileStatus* listed) const {
  if (listed == nullptr) return std::make_unique<Reader>(shared_from_this(), url, nullptr);
  const faro_file_status status{sizeof status,    FARO_PATH_FILE,   listed->size,
                                listed->identity, listed->revision, 0};
  return std::make_unique<Reader>(shared_from_this(), url, &status);
}

void Store::make_folder(const std::string& url) const {
  if (has_folders()) call_store("create", url, table_.make_folder, state_, url.c_str());
}

std::unique_ptr<StagedFile> Store::create(const std::string& url, std::uint32_t flags) const {
  check_writable(url);
  return std::make_unique<Writer>(shared_from_this(), url, flags);
}

void Store::remove(const std::string& url) const {
  check_writable(url);
  call_store("remove", url, table_.remove, state_, url.c_str());
}

void Store::try_to_remove(const std::string& url) const noexcept {
  try {
    remove(url);
  } catch (...) {
    // It stays.
  }
}

void Store::rename(const std::string& from, const std::string& to) const {
  call_store("move " + quote_if_needed(from) + " to", to, table_.rename, state_, from.c_str(),
             to.c_str());
}

void Store::publish(const std::string& url, ByteView receipt) const {
  call_store("commit", url, table_.publish, state_, url.c_str(), receipt.data(), receipt.size());
}

void Store::discard(const std::string& folder, const std::string& mark) const {
  call_store("clean up", folder, table_.discard, state_, folder.c_str(), mark.c_str());
}

std::string url_in(const std::string& folder, std::string_view name) {
  return folder + (folder.ends_with('/') ? "" : "/") + std::string(name);
}

std::string url_above(const std::string& url) {
  const std::size_t root = url.find('/', url.find("://") + 3);
  return url.substr(0, std::max(url.rfind('/'), root + 1));
}

void overlap(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kThreads = 16;
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  // The destructor of each future waits for its thread.
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(count, kThreads))
    others.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (std::future<void>& other : others) other.get();
}

}  // namespace faro
