#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "faro/base/error.h"
#include "faro/io/compressed_files.h"

namespace faro {

struct StoredFile {
  std::unique_ptr<ByteSource> source;
  std::string path;  ///< For messages.
  MemoryBudget* memory;
};

/// The reader of one compressed format.
class Decompression : public ByteSource {
 public:
  bool read(Buffer& out) final;

 protected:
  Decompression(StoredFile file, std::string_view format);

  /// As `read`.
  virtual bool advance(Buffer& out) = 0;

  /// The stored bytes that are next: at least `wanted` of them, unless the file ends first.
  ByteView peek(std::size_t wanted);
  void consume(std::size_t bytes) { used_ += bytes; }
  /// Takes back at most 8 bytes.
  void unconsume(std::size_t bytes) { used_ -= bytes; }
  /// Says how much memory the format needs, besides the stored bytes.
  void require_memory(std::size_t bytes) { working_memory_.require(bytes, purpose_.c_str()); }
  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  StoredFile file_;
  std::string_view format_;
  std::string purpose_;
  Reservation stored_memory_;
  Reservation working_memory_;
  Buffer stored_;
  std::size_t used_ = 0;
  bool source_ended_ = false;
  std::optional<Error> failure_;
};

/// For gzip, bzip2, deflate and zstd.
std::unique_ptr<ByteSource> open_streams(StoredFile file, FileFormat format);
/// For snappy and lz4.
std::unique_ptr<ByteSource> open_hadoop_blocks(StoredFile file, FileFormat format);

}  // namespace faro
