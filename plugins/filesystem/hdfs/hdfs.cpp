// HDFS, through Hadoop's own client, so that failover, Kerberos and erasure coding are its work.

#include <array>

#include "blocks.h"
#include "client.h"
#include "faro/kit/file_system.h"
#include "streams.h"

namespace faro::hdfs {
namespace {

constexpr std::array kSettings{kJavaOptions};

class Hdfs {
 public:
  static constexpr kit::Info kInfo{
      .name = "hdfs", .summary = "HDFS, through Hadoop's client in a JVM", .settings = kSettings};
  static constexpr std::uint32_t kFlags = FARO_FILE_SYSTEM_EXACT_VERSIONS;
  static constexpr const char* kKeyPrefix = "spark.hadoop.";

  explicit Hdfs(const kit::Connection& connection) : client_(connection) {}

  std::string qualify(const std::string& url) const {
    return client_.root() + std::string(kit::path_of(url));
  }

  kit::PathStatus stat(const std::string& url) { return client_.stat(url); }

  // It goes page by page, since a folder may have more entries than the JVM's heap holds.
  void list(const std::string& url, const kit::AddEntry& add) {
    constexpr Method kList{"listStatusIterator",
                           "(Lorg/apache/hadoop/fs/Path;)Lorg/apache/hadoop/fs/RemoteIterator;"};
    std::vector<std::pair<std::string, kit::PathStatus>> entries;
    client_.at(url, [&](const Java& java, jobject files, jobject path) {
      jobject statuses = java.call(files, kList, path);
      while (true) {
        const Java::Frame frame(java);
        if (!java.call<bool>(statuses, {"hasNext", "()Z"})) break;
        jobject status = java.call(statuses, {"next", "()Ljava/lang/Object;"});
        entries.emplace_back(java.text(java.call(status, {"getLocalName", "()Ljava/lang/String;"})),
                             status_of(java, status));
      }
    });
    for (const auto& [name, status] : entries) {
      if (name.empty()) throw Error(ErrorCode::io, "it is a file");
      add(name, status);
    }
  }

  void locate(const std::string& url, std::uint64_t start, std::uint64_t end,
              const kit::AddLocation& add) {
    places_.locate(client_, url, start, end, add);
  }

  std::unique_ptr<kit::FileReader> open_reader(const std::string& url,
                                               const kit::PathStatus* listed) {
    return open_for_reading(client_, url, listed);
  }

  std::unique_ptr<kit::FileWriter> open_writer(const std::string& url, std::uint32_t flags) {
    return open_for_writing(client_, url, (flags & FARO_WRITE_PRIVATE) != 0);
  }

  void make_folder(const std::string& url) {
    client_.at(url, [](const Java& java, jobject files, jobject path) {
      if (!java.call<bool>(files, {"mkdirs", "(Lorg/apache/hadoop/fs/Path;)Z"}, path))
        throw Error(ErrorCode::io, "the NameNode refused, and gave no reason");
    });
  }

  // Its answer is false only if nothing is there.
  void remove(const std::string& url) {
    client_.at(url, [](const Java& java, jobject files, jobject path) {
      java.call<bool>(files, {"delete", "(Lorg/apache/hadoop/fs/Path;Z)Z"}, path, JNI_TRUE);
    });
  }

  // Without the array of options, it would move `from` into a folder that is at `to`.
  void rename(const std::string& from, const std::string& to) {
    constexpr Method kRename{"rename",
                             "(Lorg/apache/hadoop/fs/Path;Lorg/apache/hadoop/fs/Path;"
                             "[Lorg/apache/hadoop/fs/Options$Rename;)V"};
    client_.at(from, [&](const Java& java, jobject files, jobject path) {
      jobject no_options = java.checked(
          java->NewObjectArray(0, java.find_class("org/apache/hadoop/fs/Options$Rename"), nullptr));
      java.call<void>(files, kRename, path, path_object(java, to), no_options);
    });
  }

 private:
  Client client_;
  BlockPlaces places_;
};

}  // namespace
}  // namespace faro::hdfs

FARO_FILE_SYSTEMS(faro::kit::file_system<faro::hdfs::Hdfs>());
