#include "block_server.h"

#include <algorithm>
#include <optional>

#include "block_cursor.h"

namespace faro::net {
namespace {

constexpr std::size_t kMaxWorkers = 8;
// The most unsent replies of one stream. It bounds the memory that a stalled reader can hold.
constexpr int kMaxUnsent = 3;
constexpr std::size_t kMaxSpareBuffers = 4;

}  // namespace

struct BlockServer::Stream {
  Route route;
  std::uint64_t id;
  std::optional<BlockCursor> cursor;  // Owned by the worker while `busy`. Empty after the end.

  // Guarded by the schedule's mutex.
  std::deque<Pull> pulls;
  int unsent = 0;
  bool busy = false;
  bool queued = false;
  bool closed = false;
  Clock::time_point used = Clock::now();
};

struct BlockServer::Schedule {
  // The caller holds the mutex.
  void offer(const std::shared_ptr<Stream>& stream) {
    if (stream->busy || stream->queued || stream->pulls.empty() || stream->unsent >= kMaxUnsent) {
      return;
    }
    ready.push_back(stream);
    stream->queued = true;
    changed.notify_one();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::shared_ptr<Stream>> ready;
  std::vector<Buffer> spare;
  std::size_t reading = 0;
  bool stopping = false;
};

// A reply's payload, which is lent to ZeroMQ.
struct BlockServer::Loan {
  // The caller holds the schedule's mutex.
  Loan(std::shared_ptr<Schedule> lender, std::shared_ptr<Stream> borrower)
      : schedule(std::move(lender)), stream(std::move(borrower)) {
    ++stream->unsent;
    if (schedule->spare.empty()) return;
    buffer = std::move(schedule->spare.back());
    schedule->spare.pop_back();
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    const std::lock_guard lock(schedule->mutex);
    if (schedule->spare.size() < kMaxSpareBuffers) schedule->spare.push_back(std::move(buffer));
    --stream->unsent;
    schedule->offer(stream);
  }

  std::shared_ptr<Schedule> schedule;
  std::shared_ptr<Stream> stream;
  Buffer buffer;
};

BlockServer::BlockServer(BlockSource* source, ReplyQueue& replies)
    : source_(source), replies_(replies), schedule_(std::make_shared<Schedule>()) {}

BlockServer::~BlockServer() {
  while (!streams_.empty()) close(streams_.begin());
  {
    const std::lock_guard lock(schedule_->mutex);
    schedule_->stopping = true;
  }
  schedule_->changed.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void BlockServer::pull(const Route& route, std::uint64_t id, Pull pull) {
  if (source_ == nullptr) throw Error(ErrorCode::unsupported, "it serves no blocks");
  auto found = streams_.find({route, id});
  if (found == streams_.end()) {
    if (!pull.start) {
      replies_.post(route, {.id = id, .body = Restart{}});
      return;
    }
    auto stream = std::make_shared<Stream>(Stream{route, id, BlockCursor(*pull.start)});
    found = streams_.emplace(std::pair(route, id), std::move(stream)).first;
  }
  const std::shared_ptr<Stream>& stream = found->second;
  const std::lock_guard lock(schedule_->mutex);
  if (stream->pulls.size() >= kMaxPullsAhead) {
    throw Error(ErrorCode::bad_data, "the reader has too many pulls in flight");
  }
  stream->pulls.push_back(std::move(pull));
  schedule_->offer(stream);
  if (workers_.size() < std::min(kMaxWorkers, schedule_->reading + schedule_->ready.size())) {
    workers_.emplace_back([this] { work(); });
  }
}

void BlockServer::work() {
  Schedule& schedule = *schedule_;
  std::unique_lock lock(schedule.mutex);
  while (true) {
    schedule.changed.wait(lock, [&] { return schedule.stopping || !schedule.ready.empty(); });
    if (schedule.stopping) return;
    const std::shared_ptr<Stream> stream = std::move(schedule.ready.front());
    schedule.ready.pop_front();
    stream->queued = false;
    if (stream->pulls.empty()) continue;
    const Pull pull = std::move(stream->pulls.front());
    stream->pulls.pop_front();
    auto loan = std::make_unique<Loan>(schedule_, stream);
    ++schedule.reading;
    stream->busy = true;

    lock.unlock();
    replies_.post(stream->route, read(pull, std::move(loan)));
    lock.lock();

    if (stream->closed) {
      lock.unlock();
      stream->cursor.reset();
      lock.lock();
    }
    --schedule.reading;
    stream->busy = false;
    stream->used = Clock::now();
    schedule.offer(stream);
  }
}

Reply BlockServer::read(const Pull& pull, std::unique_ptr<Loan> loan) const {
  const std::shared_ptr<Stream> stream = loan->stream;
  std::optional<BlockCursor>& cursor = stream->cursor;
  if (!cursor) return {.id = stream->id, .body = Restart{}};
  try {
    Buffer& payload = loan->buffer;
    payload.clear();
    Reply reply{.id = stream->id, .body = cursor->read(*source_, pull, payload)};
    if (payload.empty()) return reply;
    reply.payload.push_back(lend(payload.view(), std::move(loan)));
    return reply;
  } catch (...) {
    const Error error = current_error();
    const std::uint64_t block = cursor->block();
    cursor.reset();
    return {.id = stream->id, .body = Failure{error.code(), error.what(), block}};
  }
}

BlockServer::Streams::iterator BlockServer::close(Streams::iterator stream) {
  Stream& closing = *stream->second;
  std::unique_lock lock(schedule_->mutex);
  closing.closed = true;
  closing.pulls.clear();
  const bool busy = closing.busy;
  lock.unlock();
  // The cursor must go now: an unsent reply can keep the stream alive for longer than its source.
  if (!busy) closing.cursor.reset();
  return streams_.erase(stream);
}

void BlockServer::close(const Route& route, std::uint64_t id) {
  if (const auto found = streams_.find({route, id}); found != streams_.end()) close(found);
}

void BlockServer::close_all(const Route& route) {
  auto next = streams_.lower_bound({route, 0});
  while (next != streams_.end() && next->first.first == route) next = close(next);
}

void BlockServer::sweep(Millis idle) {
  const auto is_idle = [&](const Stream& stream) {
    const std::lock_guard lock(schedule_->mutex);
    return !stream.busy && stream.pulls.empty() && since(stream.used) >= idle;
  };
  for (auto next = streams_.begin(); next != streams_.end();) {
    next = is_idle(*next->second) ? close(next) : std::next(next);
  }
  const std::lock_guard lock(schedule_->mutex);
  if (streams_.empty()) schedule_->spare.clear();
}

}  // namespace faro::net
