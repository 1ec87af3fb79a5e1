#include "executor/task.h"
#include "faro/core/ops/persist.h"

namespace faro {

// A block is verified whole before its first row is pushed, since a row cannot be taken back.
std::shared_ptr<const Block> Task::find_block(CacheKey key) {
  BlockStore& store = executor_->blocks();
  if (std::shared_ptr<const Block> block = store.find(key)) {
    try {
      if (block->on_disk()) verify_frames(*block->open_frames(), block->seed(), scope_.cancel);
      return block;
    } catch (const Error&) {
      scope_.cancel.check();
      store.drop({key.cache, key.partition});
    }
  }

  const Bytes holders = executor_->link().call(encode(AskHolders{key}), scope_.cancel);
  for (const Holder& holder : decode_holders(holders)) {
    // Another task may have stored it here since the first look.
    std::shared_ptr<const Block> block =
        holder.executor == executor_->id()
            ? store.find(key)
            : executor_->fetch_block(key, holder.address, StorageLevel::memory_and_disk_ser,
                                     Block::Room::take_free, scope_.cancel);
    if (block) return block;
    scope_.cancel.check();
    block_news_.push_back({key, holder.executor, false});
  }
  return nullptr;
}

void Task::read_cached(const Compute& compute, const CachePlan& cache, Sink& out) {
  const CacheKey key{cache.id, compute.partition()};
  const RecordKernels& kernels = detail::function_at<detail::KernelsFunction>(cache.kernels)();
  if (const std::shared_ptr<const Block> block = find_block(key))
    return block->read(kernels.type(), scope_, out);

  BlockStore& store = executor_->blocks();
  auto block = std::make_shared<Block>(store, key, cache.level, Block::Room::evict, &kernels);
  SinkOf both([&](const Batch& batch) {
    block->add(batch);
    out.push(batch);
  });
  const std::size_t mark = variables_.mark();
  evaluate(compute, both);
  if (!block->seal()) return;
  variables_.note_cached(mark, cache.id);
  store.put(std::move(block));
  block_news_.push_back({key, executor_->id(), true});
}

}  // namespace faro
