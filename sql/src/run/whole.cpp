#include "run/whole.h"

#include <map>

#include "run/fragment.h"

namespace faro::sql {
namespace {

/// What the task and the thread that waits for it share. A cancelled job ends before its task does.
struct WholeRun {
  std::mutex mutex;  // The task holds it while it runs.
  std::function<void(const Compute&)> work;
  std::exception_ptr failure;
};

// A task gets only bytes, so it finds its run by a number.
struct WholeRuns {
  std::mutex mutex;
  std::map<std::uint64_t, std::weak_ptr<WholeRun>> by_number;
  std::uint64_t last = 0;

  static WholeRuns& all() {
    static auto* const runs = new WholeRuns;  // Tasks may still run during exit.
    return *runs;
  }
  std::uint64_t add(const std::shared_ptr<WholeRun>& run) {
    const std::lock_guard lock(mutex);
    std::erase_if(by_number, [](const auto& entry) { return entry.second.expired(); });
    by_number[++last] = run;
    return last;
  }
  std::shared_ptr<WholeRun> find(std::uint64_t number) {
    const std::lock_guard lock(mutex);
    return by_number[number].lock();
  }
};

void run_whole(const Compute& task, Sink&) {
  const DatabaseShare memory(task, 1);
  const auto run = WholeRuns::all().find(load_le<std::uint64_t>(task.arguments()[0].data()));
  if (!run) return;
  const std::lock_guard lock(run->mutex);
  try {
    if (const auto work = std::exchange(run->work, nullptr)) work(task);
  } catch (...) {
    run->failure = std::current_exception();
  }
  // A second attempt would give some rows twice, and this code gets none.
  try {
    if (run->failure) std::rethrow_exception(run->failure);
  } catch (...) {
    throw Error(ErrorCode::invalid_argument, current_error().what());
  }
}

class ScopeOfTask {
 public:
  ScopeOfTask(Connection& connection, const Compute& task)
      : connection_(&connection),
        memory_(task.scope().memory),
        scope_{memory_, task.scope().cancel} {
    connection.set_scope(&scope_);
  }
  ScopeOfTask(const ScopeOfTask&) = delete;
  ScopeOfTask& operator=(const ScopeOfTask&) = delete;
  ~ScopeOfTask() { connection_->set_scope(nullptr); }

 private:
  Connection* connection_;
  LockedBudget memory_;
  ScanScope scope_;
};

}  // namespace

void run_as_task(SessionState& session, const std::string& query,
                 const std::function<void(Result&)>& read) {
  const auto run = std::make_shared<WholeRun>();
  run->work = [&](const Compute& task) {
    const ScopeOfTask scope(session.connection(), task);
    read(*session.connection().query(query));
  };
  Buffer number;
  number.append_le(WholeRuns::all().add(run));
  Context& context = session.context();
  try {
    context.run_job(
        {context.new_node("sql", 1, {function_id<run_whole>(), {to_bytes(number.view())}}),
         {0},
         true});
  } catch (...) {
    const std::lock_guard lock(run->mutex);
    run->work = nullptr;
    if (run->failure && current_error().code() != ErrorCode::cancelled)
      std::rethrow_exception(run->failure);
    throw;
  }
}

}  // namespace faro::sql
