#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "compare/codecs.h"
#include "compare/serializers.h"

/// Its pointers are into the results that it was given.
namespace faro::cli::compare {

/// A disk or a network, and the cores whose data goes through it.
struct Link {
  double bandwidth = 0;  ///< Bytes a second.
  std::size_t cores = 1;
};

/// To compress, move and decompress 10^9 raw bytes, one after the other.
double seconds_per_gb(const CodecResult& codec, const Link& link);

/// The bandwidths at which one choice takes the least time.
struct Range {
  const CodecResult* winner;
  double from;  ///< The first starts at 0.
  double to;    ///< The last ends at infinity.
};

struct Advice {
  Link link;
  const CodecResult* present = nullptr;  ///< The choice in use, or null if that has no figures.
  const CodecResult* fastest = nullptr;  ///< By the medians.
  /// The fastest of those that beat the present one beyond the spread, or else the present one.
  const CodecResult* best = nullptr;
  const CodecResult* best_in_spark = nullptr;  ///< Null if no codec of Spark's is loaded.
  /// The others whose spread meets that of the best.
  std::vector<const CodecResult*> close;
  std::vector<Range> ranges;
};

/// Leaves out the codecs with a fault. Throws if that is all of them. `in_use` names codecs, whose
/// configured choices are the present ones.
Advice advise(const std::vector<CodecResult>& codecs, const Link& link,
              const std::set<std::string>& in_use);

/// One that the shuffle's writer could use and that stores clearly less than its own, or null.
const SerializerResult* smaller_serializer(const SerializerResults& results);

}  // namespace faro::cli::compare
