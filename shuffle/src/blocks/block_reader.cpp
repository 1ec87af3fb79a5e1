#include "faro/shuffle/block_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "faro/base/checksum.h"
#include "faro/base/detail/shortage.h"
#include "faro/shuffle/detail/sidecar.h"

namespace faro {

/// The verified, stored bytes of one block after another.
class BlockReader::Stored final : public ByteSource {
 public:
  Stored(ShuffleManager& manager, BlockList list, const TaskScope& scope)
      : manager_(&manager), list_(std::move(list)), scope_(scope) {
    FetchList remote{.peers = list_.peers};
    for (std::size_t i = 0; i < list_.blocks.size(); ++i) {
      const BlockList::Block& block = list_.blocks[i];
      if (is_local(block)) continue;
      if (manager.transport_ == nullptr) throw lost(i, "there is no transport to fetch it with");
      remote.blocks.push_back(
          {block.peer, block.size + BlockEntry::kFixedSize + 4, ShuffleManager::key(id(i))});
      remote_indexes_.push_back(i);
    }
    if (remote.blocks.empty()) return;
    try {
      fetch_ = manager.transport_->fetch(std::move(remote), scope.memory, scope.cancel);
    } catch (const FetchError& error) {
      throw lost(remote_indexes_.at(error.block()), error.what());
    }
  }

  const BlockEntry& entry() const { return entry_; }

  bool next_block() {
    if (next_ == list_.blocks.size()) return false;
    current_ = next_++;
    blaming_the_map([&] { start_block(); });
    return true;
  }

  bool read(Buffer& out) override {
    if (chunk_ == entry_.checksums.size()) return false;
    blaming_the_map([&] { read_chunk(out); });
    return true;
  }

 private:
  bool is_local(const BlockList::Block& block) const {
    return list_.peers.at(block.peer) == manager_->address();
  }
  BlockId id(std::size_t index) const {
    return {{list_.shuffle, list_.blocks[index].attempt}, list_.partition};
  }
  LostMapOutput lost(std::size_t index, const std::string& cause) const {
    return {id(index).output, list_.blocks[index].map, cause};
  }

  template <class Step>
  void blaming_the_map(Step step) {
    scope_.cancel.check();
    try {
      step();
    } catch (const FetchError& error) {
      throw lost(remote_indexes_.at(error.block()), error.what());
    } catch (const detail::Shortage&) {
      throw;
    } catch (const Error& error) {
      // Any other error of a fetch is the reader's own, such as one from a spill that made room.
      if (in_fetch_) throw;
      if (error.code() != ErrorCode::io && error.code() != ErrorCode::bad_data) throw;
      throw lost(current_, error.what());
    }
  }

  void start_block() {
    local_.reset();
    if (is_local(list_.blocks[current_])) local_ = manager_->open(id(current_));
    ++(local_ ? scope_.metrics.local_blocks : scope_.metrics.remote_blocks);
    position_ = 0;
    remote_ended_ = false;
    chunk_ = 0;

    std::array<std::uint8_t, BlockEntry::kFixedSize> fixed{};
    pull(fixed);
    entry_ = BlockEntry::decode(fixed, id(current_));
    // The checksums are read in steps, so that a damaged count cannot cause a huge allocation.
    constexpr std::size_t kStep = 4096;
    for (std::size_t have = 0; have < entry_.chunk_count(); have += kStep) {
      const std::size_t count = std::min(kStep, entry_.chunk_count() - have);
      entry_.checksums.resize(have + count);
      pull({reinterpret_cast<std::uint8_t*>(&entry_.checksums[have]), 4 * count});
    }
  }

  void read_chunk(Buffer& out) {
    const std::uint64_t offset = chunk_ * kChecksumChunk;
    const std::size_t size = std::min<std::uint64_t>(kChecksumChunk, entry_.stored_bytes - offset);
    const MutableByteView bytes(out.room(size), size);
    pull(bytes);
    if (crc32c(bytes, chunk_seed(id(current_), chunk_)) != entry_.checksums[chunk_]) {
      throw Error(ErrorCode::bad_data,
                  fmt::format("partition {} fails its checksum in the {} bytes from byte {}",
                              list_.partition, size, offset));
    }
    out.commit(size);
    scope_.metrics.stored_bytes_read += size;
    if (!local_) scope_.metrics.remote_bytes_read += size;
    if (++chunk_ == entry_.checksums.size() && !local_ && refill()) {
      throw Error(ErrorCode::bad_data, "a block is longer than its entry says");
    }
  }

  void pull(MutableByteView into) {
    if (local_) {
      local_->read(position_, into);
      position_ += into.size();
      return;
    }
    while (!into.empty()) {
      if (!refill()) throw Error(ErrorCode::bad_data, "a block is cut short");
      const std::size_t size = std::min(into.size(), arrived_.size());
      copy_bytes(into.data(), arrived_.data(), size);
      into = into.subspan(size);
      arrived_ = arrived_.subspan(size);
    }
  }

  // Returns whether the remote block has more bytes.
  bool refill() {
    while (arrived_.empty() && !remote_ended_) {
      const auto start = std::chrono::steady_clock::now();
      in_fetch_ = true;
      const std::optional<Chunk> chunk = fetch_->next();
      in_fetch_ = false;
      const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
      scope_.metrics.fetch_wait_nanos += static_cast<std::uint64_t>(waited.count());
      if (!chunk) return false;
      arrived_ = chunk->bytes;
      remote_ended_ = chunk->last;
    }
    return !arrived_.empty();
  }

  ShuffleManager* manager_;
  BlockList list_;
  TaskScope scope_;
  std::vector<std::size_t> remote_indexes_;
  std::unique_ptr<Fetch> fetch_;
  std::size_t next_ = 0;
  std::size_t current_ = 0;
  BlockEntry entry_;
  std::size_t chunk_ = 0;

  std::unique_ptr<OpenBlock> local_;
  std::uint64_t position_ = 0;
  ByteView arrived_;
  bool remote_ended_ = false;
  bool in_fetch_ = false;
};

BlockReader::BlockReader(ShuffleManager& manager, BlockList list, const TaskScope& scope)
    : scope_(scope),
      stored_(std::make_unique<Stored>(manager, std::move(list), scope)),
      raw_(manager.codec(), *stored_, scope.memory) {}

BlockReader::~BlockReader() = default;

bool BlockReader::next_block() {
  // Even after the last raw byte, the codec's end marker may be left.
  for (Buffer skipped; read(skipped);) skipped.clear();
  if (!stored_->next_block()) return false;
  in_block_ = true;
  raw_bytes_ = 0;
  scope_.metrics.records_read += records();
  scope_.metrics.raw_bytes_read += stored_->entry().raw_bytes;
  return true;
}

std::uint64_t BlockReader::records() const { return stored_->entry().records; }

std::uint64_t BlockReader::raw_bytes() const { return stored_->entry().raw_bytes; }

bool BlockReader::read(Buffer& out) {
  if (!in_block_) return false;
  const std::size_t before = out.size();
  const bool more = raw_.read(out);
  raw_bytes_ += out.size() - before;
  const std::uint64_t expected = stored_->entry().raw_bytes;
  if (raw_bytes_ > expected || (!more && raw_bytes_ != expected)) {
    throw Error(ErrorCode::bad_data,
                fmt::format("an intact block of {} bytes came back as {}: the codec or the shuffle "
                            "manager is faulty; try faro check-plugin",
                            expected, raw_bytes_));
  }
  in_block_ = more;
  return more;
}

}  // namespace faro
