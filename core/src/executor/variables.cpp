#include "executor/variables.h"

#include <algorithm>

#include "executor/executor.h"

namespace faro {
namespace {

constinit detail::SharedSlots no_slots;  // Nothing is ever kept in it.
thread_local constinit TaskVariables* running_task = nullptr;
thread_local constinit TaskVariables::Scope* running_scope = nullptr;

}  // namespace

thread_local constinit detail::SharedSlots* detail::broadcast_slots = &no_slots;
thread_local constinit detail::SharedSlots* detail::update_slots = &no_slots;

std::shared_ptr<Objects> decode_object(Plans& plans, const faro_type& type, ByteView stream) {
  auto object = std::make_shared<Objects>(type, 1);
  Decoder decoder(plans.for_control(type));
  if (decoder.decode(stream, object->data(), 1) != 1)
    throw Error(ErrorCode::bad_data, "a shared variable is cut short");
  decoder.finish(stream);
  return object;
}

std::shared_ptr<Objects> BroadcastCopies::get(Executor& executor, SharedId id,
                                              const faro_type& type, const CancelFlag& cancel) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Copy>& entry = copies_[id];
  if (!entry) entry = std::make_shared<Copy>();
  const std::shared_ptr<Copy> copy = entry;
  copy->used = fetched_;
  lock.unlock();

  const std::lock_guard fetching(copy->fetching);
  if (copy->value) return {copy, copy->value.get()};
  Buffer stream;
  for (bool more = true; more;) {
    const Bytes piece = executor.link().call(encode(AskBroadcast{id, stream.size()}), cancel);
    stream.append(piece);
    more = piece.size() == kBroadcastPiece;
  }
  note_fetch(*copy, stream.size());
  copy->value = decode_object(executor.plans(), type, stream.view());
  return {copy, copy->value.get()};
}

// An unused copy is dropped only after more than its size was fetched, which bounds refetching.
void BroadcastCopies::note_fetch(Copy& copy, std::size_t size) {
  constexpr std::size_t kKept = 8 * kMiB;
  std::vector<std::shared_ptr<Copy>> stale;  // Freed after the lock.
  const std::lock_guard lock(mutex_);
  fetched_ = {fetched_.values + 1, fetched_.bytes + size};
  copy.size = size;
  copy.used = fetched_;
  if (fetched_.bytes - swept_.bytes < kKept / 8) return;
  swept_ = fetched_;
  std::erase_if(copies_, [&](const auto& entry) {
    Copy& other = *entry.second;
    if (entry.second.use_count() > 1) other.used = fetched_;  // A running task holds it.
    if (fetched_.values - other.used.values < kRecentBroadcasts ||
        fetched_.bytes - other.used.bytes <= std::max(other.size, kKept)) {
      return false;
    }
    stale.push_back(entry.second);
    return true;
  });
}

std::shared_ptr<void> BroadcastCopies::take(SharedId id) {
  const std::lock_guard lock(mutex_);
  const auto entry = copies_.extract(id);
  return entry ? entry.mapped() : nullptr;
}

std::shared_ptr<const detail::Extents> BroadcastCopies::extents(SharedId id, const Objects& value,
                                                                detail::AddExtents add) {
  const auto find = [&] {
    auto extents = std::make_shared<detail::Extents>();
    add(value.data(), *extents);
    extents->sort();
    return extents;
  };
  std::unique_lock lock(mutex_);
  const auto entry = copies_.find(id);
  const std::shared_ptr<Copy> copy = entry != copies_.end() ? entry->second : nullptr;
  lock.unlock();
  if (!copy) return find();

  const std::lock_guard fetching(copy->fetching);
  if (copy->value.get() != &value) return find();  // It was dropped, and fetched again.
  if (!copy->extents) copy->extents = find();
  return copy->extents;
}

TaskVariables::Use::Use(TaskVariables& task, Scope* scope)
    : task_(std::exchange(running_task, &task)), scope_(std::exchange(running_scope, scope)) {
  detail::broadcast_slots = &task.slots_;
  detail::update_slots = scope != nullptr ? &scope->slots_ : &no_slots;
}

TaskVariables::Use::~Use() {
  running_task = task_;
  running_scope = scope_;
  detail::broadcast_slots = task_ != nullptr ? &task_->slots_ : &no_slots;
  detail::update_slots = scope_ != nullptr ? &scope_->slots_ : &no_slots;
}

TaskVariables* TaskVariables::current() { return running_task; }

TaskVariables::Scope* TaskVariables::current_scope() { return running_scope; }

const void* TaskVariables::broadcast(SharedId id, const faro_type& type,
                                     detail::AddExtents add_extents) {
  try {
    if (!broadcasts_.contains(id))
      broadcasts_[id] = {executor_->broadcasts().get(*executor_, id, type, *cancel_), add_extents};
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  return slots_.keep(id, broadcasts_[id].value->data());
}

bool TaskVariables::may_be_in_broadcast(ByteView view) {
  for (auto& [id, held] : broadcasts_) {
    if (!held.extents)
      held.extents = executor_->broadcasts().extents(id, *held.value, held.add_extents);
    if (held.extents->hold(view) || !held.extents->complete()) return true;
  }
  return false;
}

void TaskVariables::check() const {
  if (failure_) std::rethrow_exception(failure_);
}

void TaskVariables::note_cached(std::size_t mark, CacheId cache) {
  for (Computed* computed : std::span(ended_).subspan(mark)) {
    if (!computed->kept_in) computed->kept_in = cache;
  }
}

std::vector<PartitionUpdates> TaskVariables::report(bool failed) const {
  std::vector<PartitionUpdates> parts;
  for (const auto& [key, computed] : computed_) {
    if (failed && !computed.kept_in) continue;
    PartitionUpdates part{key.first, key.second, computed.whole, computed.kept_in};
    for (const Update& update : computed.updates) {
      part.updates.emplace_back(
          update.id,
          encode_records(executor_->plans().for_control(*update.type), update.value.data(), 1));
    }
    parts.push_back(std::move(part));
  }
  return parts;
}

void* TaskVariables::Scope::update(SharedId id, const faro_type& type) {
  for (const Update& update : updates_) {
    if (update.id == id) return slots_.keep(id, update.value.data());
  }
  updates_.push_back({id, &type, Objects(type, 1)});
  return slots_.keep(id, updates_.back().value.data());
}

// A task may compute a partition more than once, as cartesian does. The first whole run counts.
void TaskVariables::Scope::keep() noexcept {
  if (!computed_->whole) computed_->updates.swap(updates_);
}

void TaskVariables::Scope::finish() {
  keep();
  computed_->whole = true;
  task_->ended_.push_back(computed_);
}

}  // namespace faro
