#include <fmt/core.h>

#include <future>
#include <utility>

#include "driver/driver.h"
#include "driver/ordering.h"
#include "faro/core/ops/persist.h"
#include "text/input_files.h"

namespace faro {

void detail::persist(Context& context, const std::shared_ptr<RddNode>& node, StorageLevel level,
                     FunctionId kernels) {
  context.driver().persist(node, level, kernels);
}

void detail::unpersist(Context& context, RddNode& node) {
  node.storage_level = StorageLevel::none;
  context.driver().unpersist(node.id);
}

void Driver::persist(const std::shared_ptr<RddNode>& node, StorageLevel level, FunctionId kernels) {
  StorageLevel before = StorageLevel::none;
  if (!node->storage_level.compare_exchange_strong(before, level) && before != level) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("RDD {} ({}) is persisted at another level; unpersist it first",
                            node->id.value, node->name));
  }
  if (before == level) return;
  post([this, node, level, kernels] {
    scheduler_.persist(node, level, kernels);
    if (node->blocks.use_count() > 0) return;
    node->blocks = {nullptr, [weak = weak_from_this(), id = node->id](const void*) {
                      if (const auto driver = weak.lock()) driver->unpersist(id);
                    }};
  });
}

void Driver::unpersist(RddId rdd) {
  post([this, rdd] { scheduler_.unpersist(rdd); });
}

void Driver::set_checkpoint_dir(const std::string& folder) {
  const OwnedFolder trial(local_path(folder, conf_), "faro-rdd-");
  const std::lock_guard lock(mutex_);
  checkpoint_dir_ = trial.path().substr(0, trial.path().rfind('/') + 1);
}

std::shared_ptr<OwnedFolder> Driver::new_checkpoint_folder(RddId rdd) {
  const std::lock_guard lock(mutex_);
  if (checkpoint_dir_.empty()) {
    throw Error(ErrorCode::invalid_argument,
                "a checkpoint needs a folder: call set_checkpoint_dir on the Context first");
  }
  auto folder = std::make_unique<OwnedFolder>(
      checkpoint_dir_, fmt::format("faro-rdd-{}-", rdd.value), FolderAccess::usual);
  apply_hadoop_umask(conf_, folder->path());
  temporary_folders_.insert(folder->path());
  // The last holder may be a stage, which ends in the loop.
  return {folder.release(), [weak = weak_from_this()](const OwnedFolder* gone) {
            const auto driver = weak.lock();
            if (!driver || driver->inherited()) return delete gone;
            driver->chores_.post([owner = driver.get(), gone] { owner->remove_checkpoint(gone); });
          }};
}

// Under the mutex, so that `abandon` does not end the process with half of it left.
void Driver::remove_checkpoint(const OwnedFolder* folder) {
  const std::lock_guard lock(mutex_);
  remove_while_in_use(folder->path());  // Cancelled attempts may still run.
  temporary_folders_.erase(folder->path());
  delete folder;
}

void Driver::cut_lineage(const std::shared_ptr<RddNode>& node, Code read, std::uint64_t bytes,
                         std::shared_ptr<void> files) {
  auto promise = std::make_shared<std::promise<void>>();
  const std::future<void> cut = promise->get_future();
  // The wait ends when the event is gone, whether it ran or the loop dropped it.
  post([this, node, bytes, read = std::move(read), files = std::move(files),
        promise = std::move(promise)]() mutable {
    if (node->checkpointed) return;
    RddNode lineage;
    std::unique_lock lock(lineage_mutex_);
    node->order_sources = order_sources(*node);
    for (OrderSource& source : node->order_sources) {
      if (!node->ordered && !source.checkpoint) source.checkpoint = node->id;
    }
    lineage.parents.swap(node->parents);
    lineage.shuffles.swap(node->shuffles);
    node->compute = std::move(read);
    node->reads = nullptr;
    node->input_bytes = bytes;
    node->checkpoint = std::move(files);
    node->checkpointed = true;
    lock.unlock();
    // A block may be from another attempt than its file, and have other rows.
    scheduler_.renew_cache(node->id);
  });
  cut.wait();
}

}  // namespace faro
