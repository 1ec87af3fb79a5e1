#include "faro/io/text_source.h"

#include <algorithm>

namespace faro {
namespace {

/// A file from the start of a split. Beyond the split's end, only one line may be wanted.
class SplitSource final : public ByteSource {
 public:
  SplitSource(const ListedFile& file, ByteRange range, const CancelFlag& cancel)
      : file_(&file), offset_(range.start), end_(range.end), cancel_(&cancel) {}

  bool read(Buffer& out) override {
    cancel_->check();
    const std::size_t wanted = std::min<std::uint64_t>(
        kTextStep, offset_ < end_ ? end_ - offset_ + kKiB : offset_ - end_ + kKiB);
    const std::size_t size = file_->read_at(offset_, {out.room(wanted), wanted});
    out.commit(size);
    offset_ += size;
    return size > 0;
  }

 private:
  const ListedFile* file_;
  std::uint64_t offset_;
  std::uint64_t end_;
  const CancelFlag* cancel_;
};

}  // namespace

bool is_stream(const std::string& path, const Encoding& encoding) {
  return encoding.converts() || file_format_of(path) != FileFormat::plain;
}

TextSource::TextSource(const ListedFile& file, ByteRange range, const Encoding& encoding,
                       MemoryBudget& memory, const CancelFlag& cancel)
    : compressed_(file_format_of(file.path()) != FileFormat::plain),
      cancel_(&cancel),
      raw_(decompressed_file(std::make_unique<SplitSource>(file, range, cancel), file.file_system(),
                             file.path(), memory)) {
  if (encoding.converts()) converted_ = encoding.converted(*raw_, file.path());
}

void TextSource::check_for_damage() {
  for (Buffer ignored; compressed_ && raw_->read(ignored); ignored.clear()) cancel_->check();
}

}  // namespace faro
