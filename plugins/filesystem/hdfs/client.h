#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>

#include "faro/kit/file_system.h"
#include "jvm.h"

namespace faro::hdfs {

inline constexpr Setting kJavaOptions{
    .key = "spark.faro.hdfs.javaOptions",
    .doc = "More options for the JVM of Hadoop's client, between spaces, such as -Xmx1g."};

/// Hadoop's DistributedFileSystem for one NameNode or name service. It is shared between threads.
class Client {
 public:
  /// Starts the JVM, and sends nothing yet.
  explicit Client(const kit::Connection& connection);

  /// Such as "hdfs://namenode:9000", even if the URL left that to the configuration.
  const std::string& root() const { return root_; }

  /// Calls `work` in the JVM with the DistributedFileSystem, and the Path of the URL.
  void at(const std::string& url,
          const std::function<void(const Java&, jobject files, jobject path)>& work);
  kit::PathStatus stat(const std::string& url);

 private:
  struct Silence {
    JavaError error;
    std::chrono::steady_clock::time_point until;
  };

  Kept files_;
  std::string root_;
  std::mutex mutex_;
  std::optional<Silence> silence_;
};

jobject path_object(const Java& java, const std::string& url);
/// Of a FileStatus.
kit::PathStatus status_of(const Java& java, jobject status);

}  // namespace faro::hdfs
