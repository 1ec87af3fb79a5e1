#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "faro/serde/codec.h"
#include "faro/serde/serializer.h"
#include "faro/serde/type_text.h"
#include "inspect/extent.h"

namespace faro::cli {

enum class Content : std::uint8_t {
  records,  ///< A serializer's.
  rows,     ///< A DataFrame's, each after its size.
  opaque,   ///< An embedding engine's own.
};

struct Counts {
  std::uint64_t raw_bytes = 0;
  std::uint64_t records = 0;
};

/// How stored bytes become records.
struct Format {
  Codec codec;
  std::string codec_source;  ///< How the codec is known, such as "recognised".
  Content content = Content::opaque;
  std::string content_source;
  std::optional<ParsedType> type;  ///< These two are for records.
  std::optional<Plan> plan;

  /// Each decodes all of `stored` in bounded memory, and throws at its first fault.
  Counts count(const Extent& stored) const;
  /// Prints a line of JSON for each record, which starts with `opening`.
  void print(const Extent& stored, const std::string& opening) const;
  bool decodes(const Extent& stored) const;
  /// The first raw bytes, or none if the codec refuses them.
  std::string start_of(const Extent& stored) const;
};

}  // namespace faro::cli
