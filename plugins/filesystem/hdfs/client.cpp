#include "client.h"

#include <array>
#include <utility>

#include "faro/base/text.h"

namespace faro::hdfs {
namespace {

constexpr Method kSet{"set", "(Ljava/lang/String;Ljava/lang/String;)V"};

// With Hadoop's own defaults, a NameNode that is gone is waited for a quarter of an hour. These
// still leave a standby about a minute to take over.
constexpr std::array<std::pair<const char*, const char*>, 4> kShorterWaits{{
    {"ipc.client.connect.timeout", "10000"},
    {"ipc.client.connect.max.retries.on.timeouts", "2"},
    {"ipc.client.rpc-timeout.ms", "60000"},
    {"dfs.client.failover.max.attempts", "8"},
}};

bool has_only_default(const Java& java, jobject conf, const char* key) {
  jobject sources = java.call(
      conf, {"getPropertySources", "(Ljava/lang/String;)[Ljava/lang/String;"}, java.string(key));
  bool is_default = true;
  if (sources == nullptr) return is_default;
  java.for_each(sources,
                [&](jobject source) { is_default &= java.text(source).ends_with("-default.xml"); });
  return is_default;
}

jobject make_configuration(const Java& java, const kit::Connection& connection) {
  jobject conf = java.make("org/apache/hadoop/hdfs/HdfsConfiguration", "()V");
  for (const auto& [key, value] : kShorterWaits) {
    if (has_only_default(java, conf, key))
      java.call<void>(conf, kSet, java.string(key), java.string(value));
  }
  for (const auto& [key, value] : connection.options) {
    // S3's keys are of no use here, and hold its credentials.
    if (!key.starts_with("fs.s3a."))
      java.call<void>(conf, kSet, java.string(key), java.string(value));
  }
  return conf;
}

jobject name_node_uri(const Java& java, jobject conf, const std::string& authority) {
  if (!authority.empty()) {
    return java.make("java/net/URI", "(Ljava/lang/String;)V", java.string("hdfs://" + authority));
  }
  jobject usual = java.call_static(
      "org/apache/hadoop/fs/FileSystem",
      {"getDefaultUri", "(Lorg/apache/hadoop/conf/Configuration;)Ljava/net/URI;"}, conf);
  if (java.text(usual).starts_with("hdfs://")) return usual;
  throw Error(ErrorCode::invalid_argument,
              "the URL names no NameNode, and fs.defaultFS is " + java.text(usual) +
                  "; write hdfs://HOST:PORT/PATH, or set HADOOP_CONF_DIR to the folder of the "
                  "cluster's core-site.xml");
}

}  // namespace

Client::Client(const kit::Connection& connection) {
  start_jvm(split_list(connection.settings.text(kJavaOptions), ' '));
  in_jvm([&](const Java& java) {
    jobject conf = make_configuration(java, connection);
    jobject uri = name_node_uri(java, conf, connection.authority);
    java.call_static<void>("org/apache/hadoop/security/UserGroupInformation",
                           {"setConfiguration", "(Lorg/apache/hadoop/conf/Configuration;)V"}, conf);
    // FileSystem.get would first load every other file system that Hadoop has.
    jobject files = java.make("org/apache/hadoop/hdfs/DistributedFileSystem", "()V");
    java.call<void>(files,
                    {"initialize", "(Ljava/net/URI;Lorg/apache/hadoop/conf/Configuration;)V"}, uri,
                    conf);
    files_.keep(java, files);
    root_ = java.text(java.call(files, {"getUri", "()Ljava/net/URI;"}));
  });
}

// After a long wait in vain, the calls that come at once, such as those that clean up, do not each
// wait as long again.
void Client::at(const std::string& url,
                const std::function<void(const Java&, jobject, jobject)>& work) {
  using std::chrono::seconds;
  const auto start = std::chrono::steady_clock::now();
  {
    const std::lock_guard lock(mutex_);
    if (silence_ && start < silence_->until) throw JavaError(silence_->error);
  }
  try {
    in_jvm([&](const Java& java) { work(java, files_.get(), path_object(java, url)); });
  } catch (const JavaError& error) {
    const auto now = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    if (error.cause() == JavaError::Cause::no_answer && now - start > seconds(5))
      silence_ = {error, now + seconds(5)};
    throw;
  }
}

kit::PathStatus Client::stat(const std::string& url) {
  constexpr Method kStatus{"getFileStatus",
                           "(Lorg/apache/hadoop/fs/Path;)Lorg/apache/hadoop/fs/FileStatus;"};
  kit::PathStatus status;
  try {
    at(url, [&](const Java& java, jobject files, jobject path) {
      status = status_of(java, java.call(files, kStatus, path));
    });
  } catch (const JavaError& error) {
    if (error.cause() != JavaError::Cause::missing_file) throw;
  }
  return status;
}

jobject path_object(const Java& java, const std::string& url) {
  return java.make("org/apache/hadoop/fs/Path",
                   "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)V", jobject(),
                   jobject(), java.string(kit::path_of(url)));
}

kit::PathStatus status_of(const Java& java, jobject status) {
  if (java.call<bool>(status, {"isDirectory", "()Z"})) return {.kind = FARO_PATH_FOLDER};
  const auto number = [&](const char* getter) {
    return static_cast<std::uint64_t>(java.call<jlong>(status, {getter, "()J"}));
  };
  return {.kind = FARO_PATH_FILE,
          .size = number("getLen"),
          .identity = number("getFileId"),
          .revision = number("getModificationTime"),
          .block_size = number("getBlockSize")};
}

}  // namespace faro::hdfs
