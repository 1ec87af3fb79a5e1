#pragma once

#include <memory>
#include <string_view>

#include "faro/base/buffer.h"
#include "faro/io/compressed_files.h"

/// The two formats in which saved text is compressed. They are not among the codec plugins, whose
/// formats are those of Spark's own data.
namespace faro {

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
