#include "handles.h"

#include <fmt/core.h>
#include <sys/random.h>

#include "faro/core/detail/sql_server_settings.h"

namespace faro::cli {
namespace {

std::string new_key() {
  std::string key(Handles::kKeyBytes, '\0');
  if (getrandom(key.data(), key.size(), 0) != std::ssize(key)) throw_errno("get", "random bytes");
  return key;
}

[[noreturn]] void refuse_handle(std::string_view what) {
  throw Error(ErrorCode::failed, fmt::format("the {} is closed, or was never open", what));
}

}  // namespace

std::string Handles::open_session(const void* owner, const ClientSession::Settings& settings,
                                  const std::string& database) {
  std::shared_ptr<ClientSession> session = open_(settings, database);
  const std::lock_guard lock(mutex_);
  if (sessions_.size() >= most_sessions_) {
    throw Error(ErrorCode::failed,
                fmt::format("the server has {} sessions; close some, or raise {}", sessions_.size(),
                            kServerSessions.key));
  }
  return sessions_.emplace(new_key(), OwnedSession{owner, std::move(session)}).first->first;
}

std::string Handles::add_operation(const std::string& session,
                                   std::shared_ptr<Operation> operation) {
  const std::lock_guard lock(mutex_);
  if (!sessions_.contains(session)) refuse_handle("session");
  return operations_.emplace(new_key(), OwnedOperation{session, std::move(operation)}).first->first;
}

std::shared_ptr<Handles::ClientSession> Handles::session(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (!sessions_.contains(key)) refuse_handle("session");
  return sessions_.at(key).session;
}

std::shared_ptr<Handles::Operation> Handles::operation(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (!operations_.contains(key)) refuse_handle("operation");
  return operations_.at(key).operation;
}

void Handles::close_operation(const std::string& key) {
  const std::shared_ptr<Operation> closed = operation(key);
  closed->cancel();
  const std::lock_guard lock(mutex_);
  operations_.erase(key);
}

void Handles::close_session(const std::string& key) {
  if (!close_sessions([&](const std::string& other, const void*) { return other == key; }))
    refuse_handle("session");
}

void Handles::close_sessions_of(const void* owner) {
  close_sessions([&](const std::string&, const void* other) { return other == owner; });
}

bool Handles::close_sessions(
    const std::function<bool(const std::string& key, const void* owner)>& picks) {
  // A session waits for its running statement as it ends, so these outlive the lock.
  std::vector<std::shared_ptr<ClientSession>> sessions;
  std::vector<std::shared_ptr<Operation>> operations;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(sessions_, [&](const auto& entry) {
      if (!picks(entry.first, entry.second.owner)) return false;
      sessions.push_back(entry.second.session);
      return true;
    });
    std::erase_if(operations_, [&](const auto& entry) {
      if (sessions_.contains(entry.second.session)) return false;
      operations.push_back(entry.second.operation);
      return true;
    });
  }
  for (const auto& operation : operations) operation->cancel();
  return !sessions.empty();
}

}  // namespace faro::cli
