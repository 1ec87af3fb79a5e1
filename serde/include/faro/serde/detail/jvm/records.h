#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "faro/kit/serializer.h"
#include "faro/serde/detail/jvm/convert.h"
#include "faro/serde/detail/jvm/parser.h"

namespace faro::jvm {

/// The most memory that the host allows a record, or SIZE_MAX.
std::size_t record_limit(const faro_plan_request& request);

/// The part of a decoder that does not depend on the format. It hands over the records before a
/// fault first, and throws at the next call.
class RecordDecoder {
 public:
  /// The parts outlive it.
  RecordDecoder(const std::vector<Member>& parts, std::size_t stride, std::size_t limit)
      : parts_(parts), stride_(stride), filler_(limit) {}
  virtual ~RecordDecoder() = default;

  void decode(ByteView input, void* records, std::size_t capacity, kit::Progress& progress);

 protected:
  /// Like `decode`, but `progress.consumed` stays between records when it throws.
  virtual void run(ByteView input, void* records, std::size_t capacity,
                   kit::Progress& progress) = 0;
  /// Reads the next record by the general path. False if it is incomplete, or the batch is large.
  bool read_record(Parser& parser, ByteView input, void* records, kit::Progress& progress);
  /// For bytes that last until the next call.
  Arena& arena() { return filler_.arena(); }

 private:
  const std::vector<Member>& parts_;
  std::size_t stride_;
  ObjectFiller filler_;
  std::optional<Error> failure_;
  std::size_t fault_ = 0;  // From the start of the record.
};

}  // namespace faro::jvm
