#include "embed/block_input.h"

#include <algorithm>
#include <utility>

#include "embed/varint.h"

namespace faro::guest {
namespace {

std::vector<std::uint32_t> maps_of(const BlockList& list) {
  std::vector<std::uint32_t> maps;
  maps.reserve(list.blocks.size());
  for (const BlockList::Block& block : list.blocks) maps.push_back(block.map);
  return maps;
}

[[noreturn]] void cut_short() { throw Error(ErrorCode::bad_data, "a block ends inside a row"); }

}  // namespace

BlockInput::BlockInput(ShuffleManager& manager, BlockList list, const TaskScope& scope)
    : maps_(maps_of(list)), reader_(manager, std::move(list), scope), memory_(scope.memory) {}

bool BlockInput::find_bytes() {
  while (bytes_ == 0 && !frame_) {
    if (!reader_.next_block()) return false;
    ++block_;
    bytes_ = reader_.raw_bytes();
  }
  return true;
}

const std::optional<BlockInput::Frame>& BlockInput::frame() {
  if (frame_ || bytes_ == 0) return frame_;
  const std::uint64_t header = read_varint([this] {
    std::uint8_t byte = 0;
    read(&byte, 1);
    return byte;
  });
  if (header / 2 > bytes_) cut_short();
  frame_ = {header / 2, header % 2 == 1};
  return frame_;
}

void BlockInput::take_frame(std::uint8_t* into) {
  read(into, frame_->size);
  frame_.reset();
}

void BlockInput::read_across(std::uint8_t* into, std::size_t size) {
  while (size > 0) {
    if (rest_.empty() && !refill()) cut_short();
    const std::size_t part = std::min(size, rest_.size());
    read(into, part);
    into += part;
    size -= part;
  }
}

bool BlockInput::refill() {
  raw_.clear();
  const bool more = reader_.read(raw_);
  memory_.require(raw_.capacity(), "decompressed input");
  rest_ = raw_.view();
  return more;
}

}  // namespace faro::guest
