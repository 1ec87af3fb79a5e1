#include "fetch_queue.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace faro::net {
namespace {

constexpr std::uint64_t kLargestHint = 4 * kGiB;
constexpr double kSlack = 1.125;
constexpr std::size_t kMaxBatchKeyBytes = kMaxFrame / 4;

void expect_of_reply(bool holds) {
  if (!holds) throw Error(ErrorCode::bad_data, "its reply does not continue what came before");
}

// The first number from `first` that passes, or `end`. All numbers after it must pass too.
template <class Test>
std::size_t first_where(std::size_t first, std::size_t end, const Test& passes) {
  while (first < end) {
    const std::size_t middle = std::midpoint(first, end);
    if (passes(middle)) {
      end = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

}  // namespace

FetchQueue::FetchQueue(const FetchList& list, std::vector<std::size_t> blocks)
    : list_(&list), blocks_(std::move(blocks)) {
  hints_before_.reserve(blocks_.size() + 1);
  hints_before_.push_back(0);
  for (const std::size_t block : blocks_) {
    const auto hint = std::clamp<std::uint64_t>(list.blocks[block].size_hint, 1, kLargestHint);
    hints_before_.push_back(hints_before_.back() + hint);
  }
  update_wanted();
}

// The bytes still to come before block `until`: exact for a block that has begun to arrive.
double FetchQueue::expected(std::size_t until) const {
  if (until <= at_.block) return 0;
  const bool begun = at_.offset > 0;
  const std::uint64_t hints = hints_before_[until] - hints_before_[at_.block + (begun ? 1 : 0)];
  return static_cast<double>(begun ? size_ - at_.offset : 0) +
         static_cast<double>(hints) * scale_ * kSlack;
}

double FetchQueue::demand() const {
  const double to_come = complete() ? 0 : expected(blocks_.size()) + kLeastCredit;
  return static_cast<double>(stored_) + std::max(to_come, static_cast<double>(asked_));
}

// The first block that the pulls in flight will probably not bring whole.
std::size_t FetchQueue::first_uncovered() const {
  return first_where(at_.block, named_, [&](std::size_t block) {
    return expected(block + 1) > static_cast<double>(asked_);
  });
}

// The furthest that a pull may reach, if it begins with block `first`.
std::size_t FetchQueue::batch_end(std::size_t first) const {
  const bool may_name = named_ - at_.block + kMaxBatchBlocks <= kMaxKeysAhead;
  return std::min(first + kMaxBatchBlocks, may_name ? blocks_.size() : named_);
}

void FetchQueue::update_wanted() {
  const std::size_t first = first_uncovered();
  const bool may_ask = first < batch_end(first) && credits_.size() < kMaxPullsAhead;
  wanted_ = may_ask ? blocks_[first] : kNothing;
}

FetchQueue::PullSize FetchQueue::size_pull(std::size_t chunk, std::size_t batch) const {
  const std::size_t first = first_uncovered();
  const double covered = std::min(static_cast<double>(asked_), expected(named_));
  const auto need = [&](std::size_t until) { return expected(until) - covered; };
  const double limit =
      std::clamp(need(first + 1), static_cast<double>(batch), static_cast<double>(chunk));
  const std::size_t until =
      first_where(first + 1, batch_end(first), [&](std::size_t end) { return need(end) >= limit; });
  const auto credit = static_cast<std::size_t>(std::min(need(until), limit));
  return {std::max(until, named_), std::max(credit, kLeastCredit)};
}

FetchQueue::PullSize FetchQueue::size_next_run(std::size_t credit) const {
  const std::size_t end = batch_end(at_.block);
  std::size_t until = at_.block + 1;
  while (until < end && blocks_[until] == blocks_[until - 1] + 1) ++until;
  return {until, credit};
}

Pull FetchQueue::ask(PullSize size) {
  Pull pull{.credit = static_cast<std::uint32_t>(size.credit)};
  if (!std::exchange(started_, true)) pull.start = at_;
  for (; named_ < size.until && pull.keys.size() < kMaxBatchKeyBytes; ++named_) {
    const std::string& key = list_->blocks[blocks_[named_]].key;
    pull.keys += key;
    pull.key_sizes.push_back(static_cast<std::uint16_t>(key.size()));
  }
  pull.until = std::min(size.until, named_);
  credits_.push_back(size.credit);
  asked_ += size.credit;
  update_wanted();
  return pull;
}

void FetchQueue::accept(Pieces pieces, Frames payload) {
  expect_of_reply(awaits_reply() && pieces.start == at_ && payload.size() <= 1);
  expect_of_reply(pieces.sizes.size() <= named_ - at_.block);
  zmq::message_t bytes = payload.empty() ? zmq::message_t() : std::move(payload.front());
  expect_of_reply(bytes.size() <= credits_.front());
  advance(pieces, bytes.size());
  asked_ -= credits_.front();
  credits_.pop_front();
  if (!pieces.sizes.empty()) {
    stored_ += bytes.size();
    arrived_.push_back({pieces.start, std::move(pieces.sizes), std::move(bytes)});
  }
  if (complete()) rewind();  // What is still in flight will be empty.
  update_wanted();
}

void FetchQueue::advance(const Pieces& pieces, std::size_t bytes) {
  Position at = at_;
  double new_sizes = 0;
  std::uint64_t new_hints = 0;
  for (const std::uint64_t size : pieces.sizes) {
    if (at.offset == 0) {
      new_sizes += static_cast<double>(size);
      new_hints += hints_before_[at.block + 1] - hints_before_[at.block];
    }
    expect_of_reply(at.offset == 0 || (at == at_ && size == size_));
    const std::size_t count = std::min<std::uint64_t>(bytes, size - at.offset);
    expect_of_reply(count > 0 || size == 0);
    bytes -= count;
    at.offset += count;
    if (at.offset == size) at = {.block = at.block + 1};
  }
  expect_of_reply(bytes == 0);
  at_ = at;
  if (!pieces.sizes.empty()) size_ = pieces.sizes.back();
  if (new_hints > 0) scale_ = (new_sizes + 1) / static_cast<double>(new_hints + 1);
}

void FetchQueue::rewind() {
  named_ = at_.block;
  started_ = false;
  credits_.clear();
  asked_ = 0;
  update_wanted();
}

Chunk FetchQueue::take_chunk() {
  Arrival& arrival = arrived_.front();
  const std::uint64_t left = arrival.sizes[arrival.piece++] - arrival.at.offset;
  const ByteView rest = view(arrival.payload).subspan(arrival.used);
  const ByteView bytes = rest.first(std::min<std::uint64_t>(rest.size(), left));
  const Chunk chunk{blocks_[arrival.at.block], bytes, bytes.size() == left};
  arrival.used += bytes.size();
  arrival.at = {.block = arrival.at.block + 1};
  return chunk;
}

bool FetchQueue::free_spent() {
  if (arrived_.empty() || !arrived_.front().spent()) return false;
  stored_ -= arrived_.front().payload.size();
  arrived_.pop_front();
  return true;
}

std::size_t FetchQueue::list_index(std::uint64_t block) const {
  return blocks_[std::min<std::uint64_t>(std::max(block, at_.block), blocks_.size() - 1)];
}

}  // namespace faro::net
