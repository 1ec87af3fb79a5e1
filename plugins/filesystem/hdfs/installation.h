#pragma once

#include <string>
#include <vector>

/// Finds Java and Hadoop's client by the environment. Each throws, with what to do, if it cannot.
namespace faro::hdfs {

/// The libjvm of JAVA_HOME, or else of the `java` in PATH.
std::string jvm_library();

/// HADOOP_CONF_DIR or YARN_CONF_DIR, and then FARO_HADOOP_CLASSPATH or the jars that Spark brings.
std::vector<std::string> hadoop_class_path();

}  // namespace faro::hdfs
