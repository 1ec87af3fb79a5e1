#pragma once

#include <cstddef>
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
  const CodecResult* best = nullptr;
  const CodecResult* best_in_spark = nullptr;  ///< Null if no codec of Spark's is loaded.
  /// The others that would win if they had their best round, and the winner its worst.
  std::vector<const CodecResult*> close;
  std::vector<Range> ranges;
};

/// Leaves out the codecs with a fault. Throws if that is all of them.
Advice advise(const std::vector<CodecResult>& codecs, const Link& link);

/// One that the shuffle's writer could use and that stores clearly less than its own, or null.
const SerializerResult* smaller_serializer(const SerializerResults& results);

}  // namespace faro::cli::compare
