#pragma once

#include <optional>
#include <string>

namespace faro::bench {

/// Nanoseconds for one pair.
struct SparkTimes {
  double encode = 0;
  double decode = 0;
};

/// Runs the Spark in SPARK_HOME, or returns nothing if that is not set. `serializer` is "java" or
/// "kryo", and `pairs` has a word, a space and a number on each line.
std::optional<SparkTimes> time_spark(const std::string& serializer, const std::string& pairs);

}  // namespace faro::bench
