#include "managers/remote_executor.h"

#include <utility>

#include "faro/base/text.h"
#include "faro/cluster/executor_start.h"
#include "faro/net/detail/sealing.h"
#include "process/process.h"

namespace faro {

// A manager may put a label before the line.
bool RemoteExecutor::heard(std::string_view line) {
  const std::size_t mark = line.find(kKeyMark);
  const std::lock_guard lock(mutex_);
  if (key_ || mark == std::string_view::npos) return false;
  key_ = trim(line.substr(mark + kKeyMark.size()));
  changed_.notify_all();
  return true;
}

void RemoteExecutor::ended(std::string cause) {
  const std::lock_guard lock(mutex_);
  if (!cause_) cause_ = std::move(cause);
  changed_.notify_all();
}

void RemoteExecutor::presume_dead() {
  const std::lock_guard lock(mutex_);
  if (!presumed_dead_) presumed_dead_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  changed_.notify_all();
}

void RemoteExecutor::wait_until(std::unique_lock<std::mutex>& lock,
                                const std::optional<std::string>& known) {
  changed_.wait(lock, [&] { return known || cause_ || presumed_dead_; });
  if (presumed_dead_) changed_.wait_until(lock, *presumed_dead_, [&] { return known || cause_; });
}

Bytes RemoteExecutor::sealed(ByteView bootstrap) {
  std::unique_lock lock(mutex_);
  wait_until(lock, key_);
  if (!key_ || cause_ || presumed_dead_) return {};
  if (const std::optional<Bytes> sealed = net::seal(bootstrap, *key_)) return with_size(*sealed);
  cause_ = "its key was garbled on the way";
  return {};
}

std::string RemoteExecutor::wait() {
  std::unique_lock lock(mutex_);
  wait_until(lock, cause_);
  return cause_ && !cause_->empty() ? *cause_ : "the connection to it broke";
}

}  // namespace faro
