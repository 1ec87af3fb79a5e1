#pragma once

#include <memory>
#include <string>

#include "faro/base/cancel.h"
#include "faro/io/compressed_files.h"
#include "faro/io/encoding.h"
#include "faro/io/listed_file.h"

#pragma GCC visibility push(default)

namespace faro {

/// Whether the file's text can be read only from its start.
bool is_stream(const std::string& path, const Encoding& encoding);

/// The text of a file from the start of a range on, decompressed and converted to UTF-8.
class TextSource final : public ByteSource {
 public:
  TextSource(const ListedFile& file, ByteRange range, const Encoding& encoding,
             MemoryBudget& memory, const CancelFlag& cancel);

  bool read(Buffer& out) override { return (converted_ ? converted_ : raw_)->read(out); }

  /// Call it after the text made something fail. It throws if a compressed file is damaged, which
  /// only the checksum at the file's end can tell.
  void check_for_damage();

 private:
  bool compressed_;
  const CancelFlag* cancel_;
  std::unique_ptr<ByteSource> raw_;
  std::unique_ptr<ByteSource> converted_;
};

}  // namespace faro

#pragma GCC visibility pop
