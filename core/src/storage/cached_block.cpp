#include "storage/cached_block.h"

#include <algorithm>
#include <utility>

#include "faro/serde/hash.h"
#include "faro/shuffle/detail/kernels.h"
#include "storage/block_store.h"

namespace faro {
namespace {

constexpr std::size_t kPage = 64 * kKiB;

class OpenFile final : public OpenBlock {
 public:
  explicit OpenFile(std::unique_ptr<File> file) : file_(std::move(file)), size_(file_->size()) {}

  std::uint64_t size() const override { return size_; }
  void read(std::uint64_t offset, MutableByteView into) override {
    file_->read_exactly(offset, into);
  }

 private:
  std::unique_ptr<File> file_;
  std::uint64_t size_;
};

}  // namespace

class CachedBlock::OpenPages final : public OpenBlock {
 public:
  explicit OpenPages(std::shared_ptr<const CachedBlock> block) : block_(std::move(block)) {}

  std::uint64_t size() const override { return block_->size_; }
  void read(std::uint64_t offset, MutableByteView into) override {
    if (offset > size() || into.size() > size() - offset)
      throw Error(ErrorCode::bad_data, "a cached block is shorter than its reader thinks");
    while (!into.empty()) {
      const ByteView part = ByteView(block_->pages_[offset / kPage]).subspan(offset % kPage);
      const std::size_t count = std::min(part.size(), into.size());
      copy_bytes(into.data(), part.data(), count);
      into = into.subspan(count);
      offset += count;
    }
  }

 private:
  std::shared_ptr<const CachedBlock> block_;
};

CachedBlock::CachedBlock(BlockStore& store, CacheKey key, StorageLevel level, Room room,
                         const RecordKernels* kernels)
    : store_(&store),
      key_(key),
      level_(level),
      room_(uses_memory(level) ? room : Room::disk),
      kernels_(kernels) {
  if (kernels == nullptr) return;
  if (is_serialized(level)) {
    start_writer();
  } else {
    records_ = std::make_unique<RecordStore>(*kernels);
  }
}

CachedBlock::~CachedBlock() {
  release(0);
  if (on_disk()) store_->scratch().disk().remove(path_);
}

std::uint32_t CachedBlock::seed() const {
  return static_cast<std::uint32_t>(hash(key_.partition, hash(key_.cache.value)));
}

void CachedBlock::start_writer() {
  writer_ = std::make_unique<RecordFrameWriter>(
      store_->format(kernels_->type()),
      FrameWriter(seed(), kPage, [this](ByteView frames) { append(frames); }));
}

void CachedBlock::add(const Batch& batch) {
  if (abandoned_ || batch.count == 0) return;
  if (records_ && is_large(batch) && !reserve(records_->bytes() + batch.bytes)) leave_memory();
  if (!records_) return write(batch);
  records_->add(batch);
  if (!reserve(records_->bytes())) leave_memory();
}

void CachedBlock::leave_memory() {
  const std::unique_ptr<RecordStore> kept = std::move(records_);
  abandoned_ = !uses_disk(level_);
  if (!abandoned_) {
    move_to_disk();
    start_writer();
    for (const RecordStore::Kept& one : kept->batches()) write(one.batch());
  }
  release(0);
}

// A frame holds its records twice, as they are serialized and as they are compressed.
void CachedBlock::write(const Batch& batch) {
  Reservation frame(*store_);
  if (is_large(batch) && !frame.try_resize(2 * batch.bytes, Need::required)) abandoned_ = true;
  if (!abandoned_) writer_->push(batch);
}

void CachedBlock::append(ByteView frames) {
  if (!abandoned_ && !on_disk() && !reserve(size_ + frames.size())) {
    abandoned_ = !uses_disk(level_);
    if (!abandoned_) move_to_disk();
    pages_.clear();
    release(0);
  }
  if (abandoned_) return;
  if (on_disk()) return file_->append(frames);
  while (!frames.empty()) {
    if (size_ % kPage == 0) pages_.emplace_back().reserve(kPage);
    const ByteView part = frames.first(std::min(frames.size(), kPage - size_ % kPage));
    pages_.back().insert(pages_.back().end(), part.begin(), part.end());
    size_ += part.size();
    frames = frames.subspan(part.size());
  }
}

void CachedBlock::move_to_disk() {
  path_ = store_->scratch().unique_path("rdd_");
  file_ = store_->scratch().disk().open(path_, OpenMode::create);
  for (const Bytes& page : pages_) file_->append(page);
}

bool CachedBlock::seal() {
  if (writer_) std::exchange(writer_, nullptr)->finish();
  if (file_) std::exchange(file_, nullptr)->close();
  if (!pages_.empty()) pages_.back().shrink_to_fit();
  release(records_ ? records_->bytes() : size_);
  return !abandoned_;
}

bool CachedBlock::reserve(std::size_t bytes) {
  if (room_ == Room::disk) return false;
  if (bytes <= reserved_) return true;
  const std::size_t more = (bytes - reserved_ + kPage - 1) / kPage * kPage;
  if (!store_->reserve_for_block(key_.cache, more, reserved_, room_ == Room::evict)) return false;
  reserved_ += more;
  return true;
}

void CachedBlock::release(std::size_t keep) {
  if (keep < reserved_) store_->release(std::exchange(reserved_, keep) - keep);
}

RecordFrames CachedBlock::records() const {
  const std::shared_ptr<OpenBlock> frames = open_frames();
  const auto read = [frames](std::uint64_t offset, MutableByteView into) {
    const std::size_t size = std::min<std::uint64_t>(into.size(), frames->size() - offset);
    if (size > 0) frames->read(offset, into.first(size));
    return size;
  };
  return RecordFrames({read, on_disk() ? path_ : "a cached block", seed(), 0, kPage});
}

void CachedBlock::read(const faro_type& type, const TaskScope& scope, Sink& out) const {
  if (!records_) return records().read_records(store_->format(type), scope, out);
  for (const RecordStore::Kept& kept : records_->batches()) {
    scope.cancel.check();
    out.push(kept.batch());
  }
}

std::shared_ptr<const CachedBlock> CachedBlock::serialized(StorageLevel level, Room room) const {
  auto copy =
      std::make_shared<CachedBlock>(*store_, key_, level, room, records_ ? kernels_ : nullptr);
  if (records_) {
    // Without their sizes, since this copy frees memory and must not be given up for lack of it.
    for (const RecordStore::Kept& kept : records_->batches()) copy->add({kept.records, kept.count});
  }
  for (const Bytes& page : pages_) copy->append(page);
  copy->seal();
  return copy;
}

std::unique_ptr<OpenBlock> CachedBlock::open_frames() const {
  if (on_disk())
    return std::make_unique<OpenFile>(store_->scratch().disk().open(path_, OpenMode::read));
  return std::make_unique<OpenPages>(shared_from_this());
}

}  // namespace faro
