#include "fetch.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "faro/base/text.h"
#include "lane.h"
#include "window.h"

namespace faro::net {
namespace {

// For each peer, the indices of its blocks.
std::vector<std::vector<std::size_t>> group_by_peer(const FetchList& list) {
  std::vector<std::vector<std::size_t>> groups(list.peers.size());
  for (std::size_t i = 0; i < list.blocks.size(); ++i) {
    const FetchList::Block& block = list.blocks[i];
    if (block.peer >= groups.size() || block.key.size() > kMaxKeySize) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("block {} of a fetch needs a peer from the list, and a key of at "
                              "most {}",
                              i, format_size(kMaxKeySize)));
    }
    groups[block.peer].push_back(i);
  }
  return groups;
}

// All of its work happens on the reader's thread, inside `next`.
class NodeFetch final : public Fetch {
 public:
  NodeFetch(Client& client, const Config& config, FetchList list, MemoryBudget& budget,
            const CancelFlag& cancel)
      : client_(client),
        config_(config),
        cancel_(cancel),
        list_(std::move(list)),
        window_(budget, config.max_in_flight),
        peer_at_(list_.peers.size()) {
    std::vector<std::vector<std::size_t>> groups = group_by_peer(list_);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (groups[i].empty()) continue;
      peer_at_[i] = &peers_.emplace_back(list_.peers[i], Lane(list_, std::move(groups[i])));
    }
  }

  ~NodeFetch() override {
    for (Peer& peer : peers_) end_stream(peer);
  }

  std::optional<Chunk> next() override {
    if (error_) std::rethrow_exception(error_);
    try {
      return next_chunk();
    } catch (...) {
      error_ = std::current_exception();
      throw;
    }
  }

  // Asks for as much as the window has room for, earliest block first.
  void ask_ahead() {
    if (done()) return;
    double appetite = 0;
    std::size_t held = 0;
    for (Peer& peer : peers_) {
      if (peer.resting) end_rest_if_due(peer);
      appetite += peer.lane.appetite();
      held += peer.lane.held();
    }
    window_.fit(appetite);
    while (true) {
      Peer& peer = *std::ranges::min_element(peers_, {}, &Peer::wanted);
      if (peer.wanted() == Lane::kNothing) break;
      const Lane::Plan plan = peer.lane.plan(window_.chunk(), window_.batch(peers_.size()));
      if (held + plan.credit > window_.size() - window_.spare()) break;
      held += plan.credit;
      send(peer, plan);
    }
    // Later blocks may fill the window. The spare is free, since the reader uses up all it brings.
    Peer& peer = head();
    if (!peer.resting && !peer.lane.has_chunk() && !peer.lane.awaits_reply()) {
      send(peer, peer.lane.plan_next_run(std::min(window_.spare(), window_.size() - held)));
    }
  }

 private:
  struct Peer {
    Peer(const Address& where, Lane blocks) : address(where), lane(std::move(blocks)) {}
    std::size_t wanted() const { return resting ? Lane::kNothing : lane.wanted(); }

    const Address& address;
    Lane lane;
    std::uint64_t stream = 0;   // 0 while it has none.
    std::int64_t failures = 0;  // Since the last reply.
    bool resting = false;       // Before a retry.
    Clock::time_point waiting_since;
  };

  bool done() const { return next_block_ == list_.blocks.size(); }
  Peer& head() { return *peer_at_[list_.blocks[next_block_].peer]; }

  std::optional<Chunk> next_chunk() {
    cancel_.check();
    const bool freed = last_ != nullptr && last_->free_spent();
    if (done()) {
      window_.release();
      return std::nullopt;
    }
    Peer& peer = head();
    if (freed) catch_up();
    while (!peer.lane.has_chunk()) {
      catch_up();
      if (peer.lane.has_chunk()) break;
      check_deadline(peer);
      inbox_->wait();
      cancel_.check();
    }
    last_ = &peer.lane;
    const Chunk chunk = peer.lane.take_chunk();
    if (chunk.last) ++next_block_;
    return chunk;
  }

  void catch_up() {
    for (Delivery& delivery : inbox_->take()) {
      const auto peer = std::ranges::find(peers_, delivery.reply.id, &Peer::stream);
      if (peer == peers_.end()) continue;  // For a stream that has been given up.
      if (delivery.error) {
        retry(*peer, *delivery.error);
      } else {
        receive(*peer, std::move(delivery.reply));
      }
    }
    ask_ahead();
  }

  void send(Peer& peer, Lane::Plan plan) {
    if (peer.stream == 0) peer.stream = client_.new_id();
    if (!peer.lane.awaits_reply()) peer.waiting_since = Clock::now();
    client_.send(peer.address, {.id = peer.stream, .body = peer.lane.ask(plan)}, inbox_);
  }

  void receive(Peer& peer, Reply reply) {
    if (const auto* failure = std::get_if<Failure>(&reply.body)) {
      fail(peer, failure->message, failure->block);
    }
    auto* pieces = std::get_if<Pieces>(&reply.body);
    if (pieces == nullptr) {
      restart(peer);
      return;
    }
    try {
      peer.lane.accept(std::move(*pieces), std::move(reply.payload));
    } catch (const Error& error) {
      fail(peer, error.what());
    }
    peer.failures = 0;
    peer.waiting_since = Clock::now();
    if (peer.lane.complete()) end_stream(peer);
  }

  void check_deadline(Peer& peer) {
    const Millis limit = config_.fetch_timeout;
    if (!peer.lane.awaits_reply() || since(peer.waiting_since) < limit) return;
    client_.suspect(peer.address, limit);
    retry(peer, {LinkError::Kind::passing,
                 fmt::format("it sent nothing for {} ms (spark.shuffle.io.connectionTimeout)",
                             limit.count())});
  }

  void retry(Peer& peer, const LinkError& cause) {
    if (!cause.worth_retrying() || config_.max_retries == 0) give_up(peer, cause, "");
    if (++peer.failures > config_.max_retries)
      give_up(peer, cause, fmt::format("; gave up after {} tries", peer.failures));
    restart(peer);
    peer.resting = true;
    peer.waiting_since = Clock::now();
  }

  void end_rest_if_due(Peer& peer) {
    if (const auto death = client_.obituary(peer.address)) fail(peer, death->what());
    peer.resting = since(peer.waiting_since) < config_.retry_wait;
  }

  void restart(Peer& peer) {
    end_stream(peer);
    peer.lane.rewind();
  }

  void end_stream(Peer& peer) noexcept {
    if (peer.stream != 0) client_.close(peer.address, std::exchange(peer.stream, 0));
  }

  [[noreturn]] static void give_up(const Peer& peer, const LinkError& cause,
                                   const std::string& tries) {
    if (!cause.is_own()) fail(peer, cause.what() + tries);
    throw Error(ErrorCode::io, fmt::format("this process cannot open a connection to {}: {}{}",
                                           peer.address, cause.what(), tries));
  }

  [[noreturn]] static void fail(const Peer& peer, std::string_view why, std::uint64_t block = 0) {
    throw FetchError(peer.lane.list_index(block),
                     fmt::format("cannot fetch from {}: {}", peer.address, why));
  }

  Client& client_;
  const Config& config_;
  const CancelFlag& cancel_;
  const FetchList list_;
  Window window_;
  std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
  std::deque<Peer> peers_;
  std::vector<Peer*> peer_at_;  // By the list's index of a peer.
  std::size_t next_block_ = 0;
  Lane* last_ = nullptr;  // It holds the chunk that the reader has.
  std::exception_ptr error_;
};

}  // namespace

std::unique_ptr<Fetch> start_fetch(Client& client, const Config& config, FetchList list,
                                   MemoryBudget& budget, const CancelFlag& cancel) {
  auto fetch = std::make_unique<NodeFetch>(client, config, std::move(list), budget, cancel);
  fetch->ask_ahead();
  return fetch;
}

}  // namespace faro::net
