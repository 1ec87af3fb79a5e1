// A file system plugin: volume://NAME/path is the file ROOT/NAME/path of each machine.

#include <faro/kit/file_system.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace {

using namespace faro;

constexpr Setting kSettings[] = {
    {.key = "spark.volume.root", .fallback = "/mnt", .doc = "The folder that holds the volumes."}};

// faro adds the action and the URL to the message.
template <class Number>
Number checked(Number result) {
  if (result < 0) throw Error(ErrorCode::io, std::generic_category().message(errno));
  return result;
}

kit::PathStatus status_of(const struct stat& status) {
  return {.kind = S_ISDIR(status.st_mode) ? FARO_PATH_FOLDER : FARO_PATH_FILE,
          .size = static_cast<std::uint64_t>(status.st_size),
          .identity = status.st_ino,
          .revision = static_cast<std::uint64_t>(status.st_mtim.tv_sec * 1'000'000'000 +
                                                 status.st_mtim.tv_nsec)};
}

class OpenFile final : public kit::FileReader, public kit::FileWriter {
 public:
  OpenFile(const std::string& path, int flags, mode_t mode = 0)
      : descriptor_(checked(open(path.c_str(), flags | O_CLOEXEC, mode))) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() override { close(descriptor_); }

  kit::PathStatus status() override {
    struct stat status{};
    checked(fstat(descriptor_, &status));
    return status_of(status);
  }
  std::size_t read(std::uint64_t offset, MutableByteView into) override {
    std::size_t got = 0;
    while (const ssize_t more = checked(pread(descriptor_, into.data() + got, into.size() - got,
                                              static_cast<off_t>(offset + got))))
      got += static_cast<std::size_t>(more);
    return got;
  }
  void write(ByteView bytes) override {
    while (!bytes.empty()) {
      const ssize_t done = checked(::write(descriptor_, bytes.data(), bytes.size()));
      bytes = bytes.subspan(static_cast<std::size_t>(done));
    }
  }
  std::string finish() override {
    checked(fsync(descriptor_));
    return {};
  }

 private:
  int descriptor_;
};

class Volume {
 public:
  static constexpr kit::Info kInfo{
      .name = "volume", .summary = "Folders that each machine has mounted", .settings = kSettings};
  static constexpr std::uint32_t kFlags = 0;
  static constexpr const char* kKeyPrefix = nullptr;

  explicit Volume(const kit::Connection& connection)
      : top_(std::string(connection.settings.text(kSettings[0])) + "/" + connection.authority) {}

  kit::PathStatus stat(const std::string& url) const {
    struct stat status{};
    const int result = ::stat(local(url).c_str(), &status);
    if (result < 0 && (errno == ENOENT || errno == ENOTDIR)) return {};
    checked(result);
    return status_of(status);
  }
  void list(const std::string& url, const kit::AddEntry& add) const {
    for (const auto& entry : std::filesystem::directory_iterator(local(url))) {
      const std::string name = entry.path().filename();
      add(name, stat(url + "/" + name));
    }
  }
  std::unique_ptr<kit::FileReader> open_reader(const std::string& url,
                                               const kit::PathStatus* /*listed*/) const {
    return std::make_unique<OpenFile>(local(url), O_RDONLY);
  }

  void make_folder(const std::string& url) const {
    std::filesystem::create_directories(local(url));
  }
  std::unique_ptr<kit::FileWriter> open_writer(const std::string& url, std::uint32_t flags) const {
    return std::make_unique<OpenFile>(local(url), O_WRONLY | O_CREAT | O_TRUNC,
                                      (flags & FARO_WRITE_PRIVATE) != 0 ? 0660 : 0666);
  }
  void remove(const std::string& url) const { std::filesystem::remove_all(local(url)); }
  void rename(const std::string& from, const std::string& to) const {
    checked(
        renameat2(AT_FDCWD, local(from).c_str(), AT_FDCWD, local(to).c_str(), RENAME_NOREPLACE));
  }

 private:
  std::string local(const std::string& url) const { return top_ + std::string(kit::path_of(url)); }

  std::string top_;
};

}  // namespace

FARO_FILE_SYSTEMS(kit::file_system<Volume>());
