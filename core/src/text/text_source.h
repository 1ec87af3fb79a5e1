#pragma once

#include <memory>
#include <string>

#include "faro/base/cancel.h"
#include "faro/shuffle/detail/pieces.h"
#include "text/encoding.h"
#include "text/input_files.h"

namespace faro {

/// Whether the file's text can be read only from its start.
bool is_stream(const std::string& path, const Encoding& encoding);

/// The text of a file from the start of a split on, decompressed and converted to UTF-8.
class TextSource final : public ByteSource {
 public:
  /// Throws if the file's first bytes show that it is no such text.
  TextSource(const FileSplit& split, const Encoding& encoding, const CancelFlag& cancel);

  bool read(Buffer& out) override { return converted_ ? converted_->read(out) : raw_.read(out); }

  /// For when the text made something fail: throws if damage to a compressed file is the cause,
  /// which only the checksum at its end can tell.
  void check_for_damage();

 private:
  /// The decompressed bytes, of which the first have been read ahead.
  struct Raw final : ByteSource {
    bool read(Buffer& out) override;

    Buffer head;
    std::unique_ptr<ByteSource> rest;
  };

  bool compressed_;
  const CancelFlag* cancel_;
  Raw raw_;
  std::unique_ptr<ByteSource> converted_;
};

}  // namespace faro
