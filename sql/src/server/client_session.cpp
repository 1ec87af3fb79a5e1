#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>

#include "commands/statement.h"
#include "duck/sql_text.h"
#include "faro/base/detail/worker_pool.h"
#include "faro/core/detail/sql_server_settings.h"
#include "faro/sql/detail/server.h"
#include "run/cancel.h"
#include "run/large_result.h"
#include "server/listings.h"
#include "shell/result_columns.h"

namespace faro::sql::detail {
namespace {

using Clock = std::chrono::steady_clock;

class SpooledOperation final : public Operation {
 public:
  using Work = std::function<std::unique_ptr<Spool>()>;

  explicit SpooledOperation(std::chrono::seconds timeout)
      : timeout_(std::min<std::chrono::seconds>(timeout, std::chrono::years(100))) {}

  void run(SessionState& session, const Work& work) {
    if (!start()) return;
    Status end{State::finished};
    std::unique_ptr<Spool> spool;
    try {
      run_cancellable(session, [&] { return is_cancelled_ || is_late(); }, [&] { spool = work(); });
      spool->finish();
    } catch (...) {
      spool.reset();
      end = current_error().code() == ErrorCode::cancelled ? stopped()
                                                           : Status{State::failed, current_error()};
    }
    const std::lock_guard lock(mutex_);
    status_ = std::move(end);
    spool_ = std::move(spool);
    ended_.notify_all();
  }

  Status await(std::chrono::milliseconds patience) override {
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, patience, [&] { return status_.has_ended(); });
    if (status_.state == State::pending && is_late()) status_ = stopped();
    return status_;
  }

  void cancel() override {
    const std::lock_guard lock(mutex_);
    is_cancelled_ = true;
    if (status_.state == State::pending) status_ = stopped();
    ended_.notify_all();
  }

  Schema schema() override {
    const std::lock_guard lock(mutex_);
    return finished_spool().schema();
  }

  void fetch(From from, std::size_t most_rows, ResultPage& page) override {
    const std::lock_guard lock(mutex_);
    std::uint64_t first = from == From::next ? page_end_ : 0;
    if (from == From::prior && page_start_ > most_rows) first = page_start_ - most_rows;
    finished_spool().read(first, most_rows, page);
    page_start_ = first;
    page_end_ = first + page.rows;
  }

 private:
  bool start() {
    const std::lock_guard lock(mutex_);
    if (status_.state == State::pending) status_ = is_late() ? stopped() : Status{State::running};
    return status_.state == State::running;
  }

  bool is_late() const { return timeout_.count() > 0 && Clock::now() > made_ + timeout_; }

  Status stopped() const {
    if (is_cancelled_ || !is_late())
      return {State::cancelled, Error(ErrorCode::cancelled, "the statement was cancelled")};
    return {State::timed_out,
            Error(ErrorCode::cancelled,
                  fmt::format("the statement took more than its {} s", timeout_.count()))};
  }

  Spool& finished_spool() {
    if (status_.error) throw Error(*status_.error);
    if (!spool_) throw Error(ErrorCode::failed, "the statement has not finished yet");
    return *spool_;
  }

  Clock::time_point made_ = Clock::now();
  std::chrono::seconds timeout_;
  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable ended_;
  Status status_;
  std::unique_ptr<Spool> spool_;
  std::uint64_t page_start_ = 0;
  std::uint64_t page_end_ = 0;
};

class QueuedSession final : public ClientSession {
 public:
  explicit QueuedSession(std::shared_ptr<SessionState> state)
      : state_(std::move(state)),
        space_(std::make_shared<SpoolSpace>(state_->context().conf(),
                                            state_->runtime().scratch_folder())),
        most_operations_(state_->context().conf().number(kServerOperations)) {}

  ~QueuedSession() override {
    for (const auto& weak : operations_) {
      if (const auto operation = weak.lock()) operation->cancel();
    }
  }

  std::shared_ptr<Operation> execute(std::string statement, std::chrono::seconds timeout) override {
    return start(timeout, [this, text = std::move(statement)] { return spool_statement(text); });
  }

  std::shared_ptr<Operation> list(Listing listing) override {
    return start({}, [this, listing = std::move(listing)] {
      return spool_listing(*state_, listing, space_);
    });
  }

 private:
  static constexpr std::size_t kStackBytes = 16 * kMiB;

  std::shared_ptr<Operation> start(std::chrono::seconds timeout, SpooledOperation::Work work) {
    const std::lock_guard lock(mutex_);
    std::erase_if(operations_, [](const auto& weak) { return weak.expired(); });
    if (std::ssize(operations_) >= most_operations_) {
      throw Error(ErrorCode::failed,
                  fmt::format("the session has {} open statements; close some, or raise {}",
                              operations_.size(), kServerOperations.key));
    }
    auto operation = std::make_shared<SpooledOperation>(timeout);
    operations_.push_back(operation);
    worker_.post([this, operation, work = std::move(work)] { operation->run(*state_, work); });
    return operation;
  }

  std::unique_ptr<Spool> spool_statement(const std::string& text) {
    const std::optional<Query> query = run_statement(*state_, text);
    // In Spark too, a statement that is no query has this column and no rows.
    if (!query) return std::make_unique<Spool>(space_, Schema{{"Result", DataType::Kind::string}});
    ResultColumns columns(*state_, *query);
    Speller speller(*state_, columns.schema(), Style::hive);
    auto spool = std::make_unique<Spool>(space_, columns.schema());
    stream_query(*state_, *query, [&](const Chunk& chunk) {
      spool->add(columns.views(chunk), chunk.size(), speller);
    });
    return spool;
  }

  std::shared_ptr<SessionState> state_;
  std::shared_ptr<SpoolSpace> space_;
  std::int64_t most_operations_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<SpooledOperation>> operations_;
  WorkerPool worker_{1, kStackBytes};  // It ends first, since its work uses the others.
};

}  // namespace

std::shared_ptr<ClientSession> ClientSession::open(const Session& first, const Settings& settings,
                                                   const std::string& database) {
  std::shared_ptr<SessionState> state = shared_state(first)->new_session();
  for (const auto& [key, value] : settings) set_key(*state, key, value);
  if (!database.empty() && database != "default") {
    std::string name;
    for (const char c : database) name.append(c == '`' ? 2 : 1, c);
    run_statement(*state, "USE " + (state->dialect() == Dialect::spark ? '`' + name + '`'
                                                                       : quote_name(database)));
  }
  return std::make_shared<QueuedSession>(std::move(state));
}

}  // namespace faro::sql::detail
