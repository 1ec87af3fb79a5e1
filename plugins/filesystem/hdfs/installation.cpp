#include "installation.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::hdfs {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

fs::path java_home() {
  if (const std::string home = variable("JAVA_HOME"); !home.empty()) return home;
  for (const fs::path folder : split_list(variable("PATH"), ':')) {
    if (access((folder / "java").c_str(), X_OK) == 0)
      return fs::canonical(folder / "java").parent_path().parent_path();
  }
  throw Error(ErrorCode::unsupported, "HDFS needs Java 17 or 21; install it, or set JAVA_HOME");
}

// Returns how many it has added.
std::size_t add_jars(const fs::path& folder, std::string_view start,
                     std::vector<std::string>& entries) {
  const std::size_t before = entries.size();
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(start) && name.ends_with(".jar")) entries.push_back(entry.path());
  }
  std::sort(entries.begin() + static_cast<std::ptrdiff_t>(before), entries.end());
  return entries.size() - before;
}

}  // namespace

std::string jvm_library() {
  const fs::path home = java_home();
  std::string library = home / "lib/server/libjvm.so";
  if (access(library.c_str(), R_OK) == 0) return library;
  throw Error(ErrorCode::unsupported,
              fmt::format("HDFS needs Java 17 or 21, and {} holds no lib/server/libjvm.so; set "
                          "JAVA_HOME to the folder of one",
                          quote_if_needed(home.string())));
}

std::vector<std::string> hadoop_class_path() {
  std::vector<std::string> entries;
  for (const char* name : {"HADOOP_CONF_DIR", "YARN_CONF_DIR"}) {
    if (!variable(name).empty()) entries.push_back(variable(name));
  }
  const std::vector<std::string> given = split_list(variable("FARO_HADOOP_CLASSPATH"), ':');
  for (const fs::path entry : given) {
    // Only the java command expands a star, and the JVM does not.
    if (entry.filename() == "*") {
      add_jars(entry.parent_path(), "", entries);
    } else {
      entries.push_back(entry);
    }
  }
  if (!given.empty()) return entries;

  const std::string spark = variable("SPARK_HOME");
  if (spark.empty() || add_jars(spark + "/jars", "hadoop-client-", entries) == 0) {
    throw Error(ErrorCode::unsupported,
                fmt::format("HDFS needs Hadoop's client, and SPARK_HOME {}; set it to the folder "
                            "of Spark 4.1, or FARO_HADOOP_CLASSPATH to what `hadoop classpath` "
                            "prints",
                            spark.empty() ? "is not set" : "has none in its jars"));
  }
  for (const char* logging : {"slf4j-api-", "jcl-over-slf4j-"})
    add_jars(spark + "/jars", logging, entries);
  return entries;
}

}  // namespace faro::hdfs
