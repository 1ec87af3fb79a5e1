#include "driver/shared_variables.h"

#include <algorithm>
#include <utility>

#include "driver/driver.h"
#include "executor/variables.h"

namespace faro {
namespace {

struct Owners {
  std::mutex mutex;
  std::map<std::uint32_t, SharedVariables*> by_number;
  std::uint32_t last = 0;
};

Owners& owners() {
  static auto* const all = new Owners;  // A global Context may outlive any static.
  return *all;
}

// In local mode a task could reach the driver's state, and would then fail only on a cluster.
SharedVariables& in_driver(SharedId id, const std::string& action) {
  if (TaskVariables::current() == nullptr) return SharedVariables::owner_of(id);
  throw Error(ErrorCode::invalid_argument, "only the driver can " + action + ", and no task");
}

}  // namespace

SharedVariables::SharedVariables(Plans& plans, Accumulators& accumulators, UnnamedFile& spill_file,
                                 std::function<void(SharedId)> drop_copies)
    : plans_(&plans),
      accumulators_(&accumulators),
      spill_file_(&spill_file),
      drop_copies_(std::move(drop_copies)) {
  const std::lock_guard lock(owners().mutex);
  number_ = ++owners().last;
  owners().by_number[number_] = this;
}

SharedVariables::~SharedVariables() {
  const std::lock_guard lock(owners().mutex);
  owners().by_number.erase(number_);
}

SharedVariables& SharedVariables::owner_of(SharedId id) {
  const std::lock_guard lock(owners().mutex);
  const auto found = owners().by_number.find(static_cast<std::uint32_t>(id.value >> 32));
  if (found != owners().by_number.end()) return *found->second;
  throw Error(ErrorCode::invalid_argument,
              "a broadcast or accumulator was used after the end of its Context, or on a thread "
              "that a task started");
}

SharedId SharedVariables::add_broadcast(Bytes stream) {
  const SharedId id = new_id();
  auto value = std::make_shared<Value>();
  value->stream = std::move(stream);
  {
    const std::lock_guard lock(mutex_);
    bytes_in_memory_ += in_memory_[id] = value->stream.size();
    broadcasts_[id] = std::move(value);
  }
  while (const std::shared_ptr<Value> stale = take_stale()) {
    // Only this thread changes the stream now, so readers need not wait for the write.
    std::unique_ptr<UnnamedFile::Item> item = spill_file_->put(stale->stream);
    if (!item) break;
    const std::lock_guard lock(stale->mutex);
    stale->spilled = std::move(item);
    stale->stream = Bytes();
  }
  return id;
}

std::shared_ptr<SharedVariables::Value> SharedVariables::take_stale() {
  const std::lock_guard lock(mutex_);
  if (in_memory_.size() <= kRecentBroadcasts) return nullptr;
  const auto [id, size] = *in_memory_.begin();
  if (bytes_in_memory_ - size <= std::max(size, kVariablesInMemory)) return nullptr;
  in_memory_.erase(id);
  bytes_in_memory_ -= size;
  return broadcasts_.at(id);
}

std::shared_ptr<SharedVariables::Value> SharedVariables::find(SharedId id) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = broadcasts_.find(id); found != broadcasts_.end()) return found->second;
  throw Error(ErrorCode::invalid_argument,
              "a broadcast was used after its `destroy`, or with another Context; `unpersist` "
              "frees one that lost work may need again");
}

Bytes SharedVariables::broadcast_piece(const AskBroadcast& ask) const {
  const std::shared_ptr<Value> value = find(ask.id);
  const std::shared_lock lock(value->mutex);
  static_assert(UnnamedFile::kPiece == kBroadcastPiece);
  if (value->spilled) return value->spilled->piece(ask.offset);
  const ByteView rest = ByteView(value->stream).subspan(std::min(ask.offset, value->stream.size()));
  return to_bytes(rest.first(std::min(rest.size(), kBroadcastPiece)));
}

const void* SharedVariables::broadcast_value(SharedId id, const faro_type& type) const {
  const std::shared_ptr<Value> value = find(id);
  const std::lock_guard decoding(value->decoding);
  if (!value->decoded) {
    const std::shared_lock lock(value->mutex);
    value->decoded = value->spilled ? decode_object(*plans_, type, value->spilled->whole())
                                    : decode_object(*plans_, type, value->stream);
  }
  return value->decoded->data();
}

void SharedVariables::drop_broadcast(SharedId id, bool destroy) {
  if (destroy) {
    std::unique_lock lock(mutex_);
    const auto destroyed = broadcasts_.extract(id);
    if (const auto kept = in_memory_.extract(id)) bytes_in_memory_ -= kept.mapped();
    lock.unlock();
  }
  drop_copies_(id);
}

namespace detail {

SharedId new_broadcast(Context& context, Bytes value) {
  return detail::driver_of(context).variables().add_broadcast(std::move(value));
}

const void* broadcast_value(SharedId id, const faro_type& type, AddExtents add_extents) {
  if (TaskVariables* task = TaskVariables::current()) return task->broadcast(id, type, add_extents);
  return SharedVariables::owner_of(id).broadcast_value(id, type);
}

void drop_broadcast(SharedId id, bool destroy) {
  in_driver(id, "free a broadcast").drop_broadcast(id, destroy);
}

SharedId new_accumulator(Context& context, const faro_type& type, MergeFunction merge) {
  SharedVariables& variables = detail::driver_of(context).variables();
  const SharedId id = variables.new_id();
  variables.accumulators().add(id, type, merge);
  return id;
}

void* task_update(SharedId id, const faro_type& type) {
  TaskVariables::Scope* scope = TaskVariables::current_scope();
  return scope != nullptr ? scope->update(id, type) : nullptr;
}

void add_in_driver(SharedId id, const void* update) {
  in_driver(id, "add to an accumulator of another Context").accumulators().add_own(id, update);
}

void merge_accumulator(SharedId id, void* total) {
  const SharedVariables& owner = in_driver(id, "read an accumulator");
  owner.accumulators().merge_into(id, owner.plans(), total);
}

void reset_accumulator(SharedId id) {
  in_driver(id, "reset an accumulator").accumulators().reset(id);
}

void destroy_accumulator(SharedId id) {
  in_driver(id, "free an accumulator").accumulators().remove(id);
}

}  // namespace detail
}  // namespace faro
