#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "faro/sql/detail/server.h"

namespace faro::cli {

/// The server's sessions and operations by their keys, which nobody can guess. Each connection may
/// use all of them, since some tools cancel on a second one. It is shared between threads.
class Handles {
 public:
  using ClientSession = sql::detail::ClientSession;
  using Operation = sql::detail::Operation;
  using Open = std::function<std::shared_ptr<ClientSession>(const ClientSession::Settings& settings,
                                                            const std::string& database)>;
  static constexpr std::size_t kKeyBytes = 32;

  Handles(Open open, std::size_t most_sessions)
      : open_(std::move(open)), most_sessions_(most_sessions) {}

  /// Returns the key of a session that lasts until it or its `owner` is closed.
  std::string open_session(const void* owner, const ClientSession::Settings& settings,
                           const std::string& database);
  std::string add_operation(const std::string& session, std::shared_ptr<Operation> operation);

  /// These throw for a key that is not open.
  std::shared_ptr<ClientSession> session(const std::string& key);
  std::shared_ptr<Operation> operation(const std::string& key);
  void close_session(const std::string& key);
  void close_operation(const std::string& key);

  void close_sessions_of(const void* owner);

 private:
  struct OwnedSession {
    const void* owner;
    std::shared_ptr<ClientSession> session;
  };
  struct OwnedOperation {
    std::string session;
    std::shared_ptr<Operation> operation;
  };

  /// Returns whether there were any.
  bool close_sessions(const std::function<bool(const std::string& key, const void* owner)>& picks);

  Open open_;
  std::size_t most_sessions_;
  std::mutex mutex_;
  std::map<std::string, OwnedSession> sessions_;
  std::map<std::string, OwnedOperation> operations_;
};

}  // namespace faro::cli
