#pragma once

#include "faro/io/text_source.h"
#include "formats/format.h"

namespace faro::sql {

/// A file, and what is needed to read its text. All of it outlives the windows on it.
struct TextFile {
  const DataFile& file;
  const Options& options;
  const FormatContext& context;

  /// Where the first line starts that does not start before `offset`.
  std::uint64_t line_start(std::uint64_t offset) const;
  /// Such as "a.csv, line 7". It reads the file up to there.
  std::string place(std::uint64_t offset) const;
};

/// The part of a file's text that is being read. Offsets are those in the text, once that is
/// decompressed and converted.
class TextWindow {
 public:
  /// At 0, it skips a byte order mark.
  TextWindow(const TextFile& text, std::uint64_t start);

  /// What is read and not yet consumed. An LF follows it, which stops a scan.
  std::string_view rest() const { return as_text(buffer_.view()).substr(used_); }
  std::uint64_t offset() const { return base_ + used_; }
  /// Whether `rest` is all that is left.
  bool ended() const { return ended_; }
  void consume(std::size_t bytes) { used_ += bytes; }
  /// Reads on, which moves `rest`. It doubles that, so that scanning a long record again and again
  /// takes linear time. Returns false if there was no more.
  bool fill();
  bool at_end() { return rest().empty() && !fill(); }

  /// Consumes a line, and returns it without its end.
  std::optional<std::string_view> take_line();
  std::optional<std::string_view> take_until(std::string_view delimiter);

  /// These take a part of the window since its last `fill`.
  std::uint64_t offset_of(const char* at) const {
    return base_ + static_cast<std::uint64_t>(at - as_text(buffer_.view()).data());
  }
  void check_utf8(std::string_view record) {
    if (offset_of(record.data()) + record.size() > valid_until_) check_closely(record);
  }

  /// Throws the place and then `fault`, unless the cause is a damaged or changed file.
  [[noreturn]] void fail(std::uint64_t offset, std::string_view fault);
  /// Throws if the file has changed while it was read.
  void check_unchanged() const;

 private:
  void check_closely(std::string_view record);
  std::string_view take(std::size_t size, std::size_t end_size);

  TextFile text_;
  ListedFile listed_;
  Encoding encoding_;
  bool is_stream_;
  TextSource source_;
  std::string purpose_;
  Reservation memory_;
  Buffer buffer_;
  std::uint64_t base_;  // The buffer's offset.
  std::size_t used_ = 0;
  std::uint64_t valid_until_ = 0;
  bool ended_ = false;
  bool has_cr_ = false;
};

}  // namespace faro::sql
