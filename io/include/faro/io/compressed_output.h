#pragma once

#include <memory>

#include "faro/io/compressed_files.h"

#pragma GCC visibility push(default)

namespace faro {

class TextCompressor;

/// Compresses text on its way to a file, which outlives it and which it does not close.
class CompressedOutput {
 public:
  CompressedOutput(WritableFile& file, Compression compression);
  ~CompressedOutput();

  /// Takes less than 4 GiB.
  void write(ByteView text, bool last);

 private:
  WritableFile* file_;
  std::unique_ptr<TextCompressor> compressor_;
  Buffer stored_;
};

}  // namespace faro

#pragma GCC visibility pop
