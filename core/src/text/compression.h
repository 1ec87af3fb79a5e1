#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "faro/core/rdd.h"
#include "faro/shuffle/detail/pieces.h"

/// The two formats in which text files are compressed. They are not among the codec plugins, whose
/// formats are those of Spark's own data.
namespace faro {

/// By the end of the name, as in Spark.
Compression compression_of(std::string_view path);
std::string_view suffix_of(Compression compression);

/// The raw bytes of all members of a gzip file, or all streams of a bzip2 file. Once it has thrown,
/// it throws the same again. `path` is for messages.
std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> stored,
                                         Compression compression, const std::string& path);

/// Writes one file's stream.
class TextCompressor {
 public:
  virtual ~TextCompressor() = default;
  /// Takes all of `raw`, which is less than 4 GiB, and appends to `out`.
  virtual void compress(ByteView raw, bool last, Buffer& out) = 0;
};

/// Null for none.
std::unique_ptr<TextCompressor> make_compressor(Compression compression);

}  // namespace faro
