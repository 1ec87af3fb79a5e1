#pragma once

#include <string_view>

#include "faro/base/buffer.h"
#include "faro/base/memory.h"

namespace faro::sql {

/// The most bytes of one block of an Avro file, stored or raw.
inline constexpr std::size_t kLargestAvroBlock = kGiB;

/// Packs and unpacks the blocks of one Avro file.
class AvroCodec {
 public:
  /// By its name in a file's header. Throws for an unknown one.
  AvroCodec(std::string_view name, MemoryBudget& memory);

  /// What each returns is valid until the next call, and for as long as its argument.
  ByteView pack(ByteView raw);
  ByteView unpack(ByteView stored);

 private:
  enum class Kind : std::uint8_t { none, deflate, snappy, zstandard, bzip2, xz };

  MutableByteView room(std::size_t bytes);
  bool unpack_snappy(ByteView stored);
  bool unpack_deflate(ByteView stored);
  bool unpack_xz(ByteView stored);
  bool unpack_stream(ByteView stored);
  std::size_t pack_into(ByteView raw, MutableByteView out);

  Kind kind_;
  MemoryBudget* budget_;
  Reservation memory_;
  Buffer out_;
  Buffer work_;
};

}  // namespace faro::sql
