#include "faro/io/compressed_output.h"

#include "compression/compression.h"

namespace faro {

CompressedOutput::CompressedOutput(WritableFile& file, Compression compression)
    : file_(&file), compressor_(make_compressor(compression)) {}

CompressedOutput::~CompressedOutput() = default;

void CompressedOutput::write(ByteView text, bool last) {
  if (compressor_) {
    stored_.clear();
    compressor_->compress(text, last, stored_);
    text = stored_.view();
  }
  file_->append(text);
}

}  // namespace faro
