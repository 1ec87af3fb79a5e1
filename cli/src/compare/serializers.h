#pragma once

#include <string>
#include <vector>

#include "compare/sample.h"
#include "compare/timing.h"
#include "faro/serde/codec.h"

namespace faro::cli::compare {

struct SerializerResult {
  std::string name;
  std::string spark_class;  ///< Empty if Spark has no such serializer.
  std::string obstacle;     ///< Why there are no figures.
  double raw_bytes = 0;     ///< These two are for one record, before and after the codec.
  double stored_bytes = 0;
  Spread encode;  ///< These two are records a second, on one core.
  Spread decode;
};

/// The serializers on the records of one shuffle.
struct SerializerResults {
  std::string shuffle;
  std::string obstacle;  ///< Why the records are not known, and nothing else is set.
  bool by_spark = false;
  std::string writer;  ///< The serializer that the shuffle has.
  std::string type;
  std::size_t records = 0;
  std::vector<SerializerResult> rows;
};

/// Verifies every round trip. It takes the largest shuffles, and starts none after `seconds`.
std::vector<SerializerResults> measure_serializers(const Call& call, const Sample& sample,
                                                   const Codec& codec, double seconds);

}  // namespace faro::cli::compare
