#include <fmt/core.h>

#include <future>
#include <utility>

#include "driver/driver.h"
#include "driver/ordering.h"
#include "faro/base/detail/hex.h"

namespace faro {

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
  const std::string given = file_systems_.resolve(folder);
  FileSystem& files = file_systems_.of(given);
  std::string prefix = files.absolute(given);
  prefix += prefix.ends_with('/') ? "faro-rdd-" : "/faro-rdd-";
  const std::string trial = prefix + random_hex(12);
  files.make_folder(trial);
  files.remove(trial);
  const std::lock_guard lock(mutex_);
  checkpoint_prefix_ = std::move(prefix);
}

std::shared_ptr<const std::string> Driver::new_checkpoint_folder(RddId rdd) {
  std::unique_lock lock(mutex_);
  if (checkpoint_prefix_.empty()) {
    throw Error(ErrorCode::invalid_argument,
                "a checkpoint needs a folder: call set_checkpoint_dir on the Context first");
  }
  const std::string path = fmt::format("{}{}-{}", checkpoint_prefix_, rdd.value, random_hex(12));
  lock.unlock();
  FileSystem& files = file_systems_.of(path);
  add_temporary(path, [&] { files.make_folder(path); }, [&files, path] { files.remove(path); });
  // The last holder may be a stage, which ends in the event loop. That must not wait for files.
  return {new std::string(path), [weak = weak_from_this()](const std::string* folder) {
            if (const auto driver = weak.lock(); driver && !driver->inherited())
              driver->background_.post(
                  [owner = driver.get(), name = *folder] { owner->remove_temporary(name); });
            delete folder;
          }};
}

void Driver::cut_lineage(const std::shared_ptr<RddNode>& node, Code read, std::uint64_t bytes,
                         std::shared_ptr<const void> files) {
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
    node->preferred_locations = nullptr;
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
