#include "run/cancel.h"

#include <atomic>
#include <condition_variable>
#include <thread>

namespace faro::sql {

void run_cancellable(SessionState& session, const std::function<bool()>& is_unwanted,
                     const std::function<void()>& work) {
  static std::atomic<std::uint64_t> last = 0;
  const std::string group = "sql-" + std::to_string(++last);
  const auto locked = session.lock();
  Context& context = session.context();
  std::atomic<bool> cancelled = false;
  // Both calls reach only what is running, and one statement may start many jobs. So they repeat.
  const std::jthread watch([&](const std::stop_token& stop) {
    std::mutex unshared;
    std::condition_variable_any wake;
    std::unique_lock lock(unshared);
    while (!wake.wait_for(lock, stop, std::chrono::milliseconds(40),
                          [&] { return stop.stop_requested(); })) {
      if (!cancelled && !is_unwanted()) continue;
      cancelled = true;
      context.cancel_job_group(group);
      duckdb_interrupt(session.connection().get());
    }
  });
  context.set_job_group(group);
  try {
    work();
  } catch (...) {
    context.clear_job_group();
    if (cancelled) throw Error(ErrorCode::cancelled, "the statement was cancelled");
    throw;
  }
  context.clear_job_group();
}

}  // namespace faro::sql
