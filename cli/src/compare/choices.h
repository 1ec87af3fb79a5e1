#pragma once

#include <string>
#include <vector>

#include "command.h"
#include "faro/serde/codec.h"

namespace faro::cli::compare {

/// A codec with a value for each of its settings that has trials.
struct Choice {
  struct Assignment {
    std::string key;
    std::string value;
  };

  std::string codec;
  std::vector<Assignment> settings;
  bool configured = true;  ///< The values are those of the call's settings, or the defaults.
  bool in_spark = false;

  /// Such as "zstd level=3".
  std::string label() const;
  /// Throws for a trial that is no valid value.
  Codec open(const Call& call) const;
  /// For spark-defaults.conf.
  std::vector<std::string> conf_lines() const;
};

/// Each loaded codec with each combination of its trials and of the values that the call has.
std::vector<Choice> all_choices(const Call& call);

/// The class that Spark has for a codec or serializer, or nothing.
std::string spark_class_of(const Component& component);

}  // namespace faro::cli::compare
