#include "executor/block_lister.h"

#include <utility>

namespace faro {

const BlockList& BlockLister::list(std::uint32_t partition, std::uint32_t wanted) {
  while (!ahead_.empty() && ahead_.front().partition != partition) ahead_.pop_front();
  if (!ahead_.empty()) return ahead_.front();

  BlocksAnswer answer = decode_blocks_answer(
      link_->call(encode(AskBlocks{shuffle_, partition, wanted, maps_}), *cancel_));
  if (const std::optional<Failure>& failure = answer.failure) {
    if (!failure->lost) throw Error(failure->code, failure->message);
    throw LostMapOutput(failure->lost->output, failure->lost->map, "the driver knows of none");
  }
  for (BlockList& list : answer.lists) {
    list.shuffle = shuffle_;
    list.partition = partition++;
    ahead_.push_back(std::move(list));
  }
  return ahead_.front();
}

}  // namespace faro
