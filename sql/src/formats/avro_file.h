#pragma once

#include <map>
#include <optional>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/detail/varint.h"
#include "faro/io/listed_file.h"
#include "formats/avro_codecs.h"

namespace faro::sql {

inline constexpr std::string_view kAvroMagic{"Obj\x01", 4};
inline constexpr std::size_t kAvroMarkerSize = 16;

/// An int or a long is a varint whose lowest bit is the sign.
inline std::int64_t from_zigzag(std::uint64_t bits) {
  return static_cast<std::int64_t>(bits >> 1 ^ (0 - (bits & 1)));
}

inline void append_avro_long(Buffer& out, std::int64_t value) {
  std::uint8_t* const start = out.room(kLongestVarint);
  const auto bits =
      static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
  out.commit(static_cast<std::size_t>(write_varint(start, bits) - start));
}

inline void append_avro_bytes(Buffer& out, std::string_view bytes) {
  append_avro_long(out, static_cast<std::int64_t>(bytes.size()));
  out.append(as_bytes(bytes));
}

/// Reads Avro's container: a header and blocks of rows, each of which ends with the file's marker.
class AvroFile {
 public:
  struct Block {
    std::uint64_t rows = 0;
    ByteView raw;
  };

  /// Reads the header. The file outlives it.
  AvroFile(const ListedFile& file, MemoryBudget& memory);

  std::optional<std::string_view> metadata(const std::string& key) const;

  /// From now on, gives only the blocks that start in the range.
  void restrict_to(ByteRange range);
  /// Valid until the next call.
  std::optional<Block> next();
  /// Where the last block that was asked for starts.
  std::uint64_t block_start() const { return block_start_; }

 private:
  ByteView peek(std::uint64_t size);
  ByteView take(std::uint64_t size);
  std::int64_t take_long();
  std::uint64_t take_size(std::uint64_t most);
  void read_metadata();

  const ListedFile* file_;
  Reservation window_memory_;
  Reservation header_memory_;
  Buffer window_;
  std::uint64_t window_start_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t block_start_ = 0;
  std::uint64_t end_;
  std::map<std::string, std::string> metadata_;
  std::string marker_;
  std::optional<AvroCodec> codec_;
};

}  // namespace faro::sql
