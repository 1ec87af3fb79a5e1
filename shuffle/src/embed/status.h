#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "faro/base/bytes.h"
#include "faro/shuffle/ids.h"

namespace faro::guest {

/// A map status as the host ships it. docs/embedding.md has its bytes.
struct Status {
  OutputId output;
  std::uint32_t map = 0;
  std::uint32_t partitions = 0;
  std::int32_t format = 0;
  std::uint64_t schema_digest = 0;
  std::uint64_t rows = 0;
  std::uint64_t raw_bytes = 0;
  std::string_view address;  ///< In decoded bytes, each text has a NUL after it.
  std::string_view codec;
  ByteView size_table;  ///< Of decoded bytes.

  Bytes encode(std::span<const std::uint64_t> sizes) const;
  /// The result points into `bytes`. Throws if they are damaged or of a later version.
  static Status decode(ByteView bytes);

  /// Throws unless it has all of these partitions.
  void check_range(std::uint32_t first, std::uint32_t count) const;
  std::uint64_t stored_bytes(std::uint32_t partition) const;
};

/// Such as "FARO_FORMAT_ROWS". Throws for a number that is no format.
std::string_view format_name(std::int32_t format);

}  // namespace faro::guest
