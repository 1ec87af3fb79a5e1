#pragma once

#include <cstddef>
#include <vector>

#include "compare/sample.h"
#include "faro/serde/objects.h"
#include "faro/serde/serializer.h"
#include "faro/serde/type_text.h"

namespace faro::cli::compare {

/// Decoded records of one shuffle, and the blocks that they were in.
struct Records {
  ParsedType type;
  Plan plan;  ///< What they were written with.
  Objects objects;
  std::vector<std::size_t> block_ends;

  std::size_t count() const { return block_ends.empty() ? 0 : block_ends.back(); }
};

/// There is at least one record. Throws the reason if the blocks hold none that faro can decode.
Records decode_records(const Call& call, const ShuffleSample& shuffle);

/// Decodes until `input` or `objects` is used up, and returns the index after the last record.
std::size_t decode_into(Decoder& decoder, ByteView& input, const Objects& objects,
                        std::size_t index);

}  // namespace faro::cli::compare
