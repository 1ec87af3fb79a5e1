#include "block_cursor.h"

#include <algorithm>
#include <utility>

#include "clock.h"

namespace faro::net {
namespace {

// A reply ends after this long. A long batch from a slow disk would otherwise look like a silent
// peer to its reader, and keep other streams waiting.
constexpr Millis kBatchTime{50};

}  // namespace

Pieces BlockCursor::read(BlockSource& source, const Pull& pull, Buffer& payload) {
  add_keys(pull);
  Pieces pieces{.start = at_};
  const Clock::time_point start = Clock::now();
  while (at_.block < pull.until && !key_sizes_.empty() && payload.size() < pull.credit) {
    pieces.sizes.push_back(read_piece(source, pull.credit - payload.size(), payload));
    if (pieces.sizes.size() == kMaxBatchBlocks || since(start) >= kBatchTime) break;
  }
  return pieces;
}

void BlockCursor::add_keys(const Pull& pull) {
  if (key_sizes_.size() + pull.key_sizes.size() > kMaxKeysAhead) {
    throw Error(ErrorCode::bad_data, "the reader names too many blocks at once");
  }
  if (next_key_ > keys_.size() / 2) keys_.erase(0, std::exchange(next_key_, 0));
  keys_ += pull.keys;
  key_sizes_.insert(key_sizes_.end(), pull.key_sizes.begin(), pull.key_sizes.end());
}

// Returns the block's whole size.
std::uint64_t BlockCursor::read_piece(BlockSource& source, std::size_t room, Buffer& payload) {
  if (!open_) open_ = source.open(as_bytes(keys_).subspan(next_key_, key_sizes_.front()));
  if (!open_) throw Error(ErrorCode::failed, "there is no such block");
  const std::uint64_t size = open_->size();
  if (at_.offset > size) throw Error(ErrorCode::bad_data, "the block has changed its size");
  const std::size_t count = std::min<std::uint64_t>(room, size - at_.offset);
  if (count > 0) open_->read(at_.offset, {payload.room(count), count});
  payload.commit(count);
  at_.offset += count;
  if (at_.offset == size) {
    open_.reset();
    at_ = {.block = at_.block + 1};
    next_key_ += key_sizes_.front();
    key_sizes_.pop_front();
  }
  return size;
}

}  // namespace faro::net
