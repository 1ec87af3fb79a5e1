#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "faro/io/compressed_files.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/task_scope.h"

#pragma GCC visibility push(default)

namespace faro {

inline constexpr std::size_t kTextPerWrite = 256 * kKiB;

/// Text on its way to a file. A long string is written straight from its source, without a copy.
class TextBuffer : public Buffer {
 public:
  /// `write` gets kTextPerWrite bytes at a time.
  explicit TextBuffer(std::function<void(ByteView)> write) : write_(std::move(write)) {}

  void append(ByteView bytes) {
    if (size() + bytes.size() >= kTextPerWrite) bytes = write_pieces(bytes);
    Buffer::append(bytes);
  }
  /// Writes the whole pieces of its content and of `more` after it. Returns the rest of `more`.
  ByteView write_pieces(ByteView more = {});

 private:
  std::function<void(ByteView)> write_;
};

/// Appends the records from `next` on, until `out` is enough to write. Returns the next one.
using FormatLines = std::size_t (*)(const Batch& batch, std::size_t next,
                                    std::string_view separator, TextBuffer& out);

/// The end of the name of a file that is so compressed.
std::string_view suffix_of(Compression compression);

/// Writes a line for each record that `produce` pushes. It does not close the file.
void write_text(WritableFile& file, Compression compression, FormatLines format,
                std::string_view separator, TaskMetrics& metrics,
                const std::function<void(Sink&)>& produce);

}  // namespace faro

#pragma GCC visibility pop
