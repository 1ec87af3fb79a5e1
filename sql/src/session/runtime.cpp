#include "session/runtime.h"

#include <map>

#include "faro/base/detail/byte_cursor.h"
#include "faro/cluster/request.h"
#include "faro/core/detail/table_settings.h"
#include "functions/native.h"

namespace faro::sql {
namespace {

// Tasks get only bytes, so they find their session's runtime by its number.
struct Runtimes {
  std::recursive_mutex mutex;
  std::map<std::uint64_t, std::weak_ptr<Runtime>> by_session;
  std::shared_ptr<Runtime> of_executor;  // The last one that a task has made.
  std::uint64_t last_session = 0;
};

Runtimes& runtimes() {
  static auto* const all = new Runtimes;  // Tasks may still run during exit.
  return *all;
}

Database::Options options_for(const Conf& conf, const std::string& scratch,
                              const std::string& time_zone) {
  return {.memory = database_memory(conf),
          .spill_folder = scratch + "/fragments",
          .time_zone = time_zone,
          .keeps_join_order = true};
}

}  // namespace

Bytes RuntimeKey::encode() const {
  Buffer out;
  out.append_le(session);
  out.append(as_bytes(time_zone));
  return to_bytes(out.view());
}

RuntimeKey RuntimeKey::decode(ByteView bytes) {
  ByteCursor in(bytes, "a session's key is cut short");
  return {in.le<std::uint64_t>(), std::string(as_text(in.rest()))};
}

std::size_t database_memory(const Conf& conf) {
  return static_cast<std::size_t>(conf.number(kExecutorMemory)) / 10 * 6;
}

Runtime::Runtime(RuntimeKey key, const Conf& conf, const Registry& registry,
                 const FileSystems& file_systems, const std::vector<std::string>& scratch_parents)
    : key_(std::move(key)),
      conf_(conf),
      registry_(registry),
      file_systems_(file_systems),
      scratch_(scratch_parents),
      database_(options_for(conf, scratch_.folder(0), key_.time_zone)),
      environment_{conf_, registry_, file_systems_, database_, key_.time_zone, scratch_.folder(0)} {
  dialect::add_natives(database_);
  // The executors' machines may be set to other zones than the driver's.
  key_.time_zone = Connection(database_).texts("SELECT current_setting('TimeZone')").at(0).at(0);
}

Runtime::~Runtime() {
  const std::lock_guard lock(runtimes().mutex);
  runtimes().by_session.erase(key_.session);
}

Columns Runtime::describe(const std::string& query) {
  constexpr std::size_t kMostRemembered = 256;
  const std::lock_guard lock(mutex_);
  if (const auto known = described_.find(query); known != described_.end()) return known->second;
  if (described_.size() == kMostRemembered) described_.clear();
  return described_.emplace(query, Connection(database_).describe(query)).first->second;
}

void Runtime::once_for(const std::string& name, const std::function<void()>& add) {
  const std::lock_guard lock(mutex_);
  if (added_.contains(name)) return;
  add();
  added_.insert(name);
}

std::shared_ptr<Runtime> Runtime::create(const Conf& conf, const Registry& registry,
                                         const FileSystems& file_systems) {
  const std::lock_guard lock(runtimes().mutex);
  const RuntimeKey key{++runtimes().last_session, conf.text(kTimeZone)};
  auto runtime = std::make_shared<Runtime>(key, conf, registry, file_systems, conf.list(kLocalDir));
  runtimes().by_session[key.session] = runtime;
  return runtime;
}

std::shared_ptr<Runtime> Runtime::of(const Compute& task, const RuntimeKey& key) {
  Runtimes& all = runtimes();
  const std::lock_guard lock(all.mutex);
  if (auto runtime = all.by_session[key.session].lock()) return runtime;
  auto runtime = std::make_shared<Runtime>(key, task.conf(), task.plans().registry(),
                                           task.file_systems(), task.scope().scratch.folders());
  all.by_session[key.session] = all.of_executor = runtime;
  return runtime;
}

}  // namespace faro::sql
