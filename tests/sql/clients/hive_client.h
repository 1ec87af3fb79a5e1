#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"
#include "thrift_bytes.h"

namespace faro::test {

inline constexpr const char* kPassword = "open-sesame";
/// It runs for hours.
inline constexpr const char* kEndlessQuery = "SELECT max(a + 1) FROM range(9000000000000) t(a)";

std::string file_text(const std::string& path);

/// `faro sql-server` on a free port of loopback. Its warehouse and its log are in `folder`.
class Server {
 public:
  explicit Server(const TempDir& folder, const std::vector<std::string>& settings = {});

  int port() const { return port_; }
  std::string log() const { return file_text(log_); }
  std::size_t peak_memory() const;
  /// Sends SIGTERM, and returns the exit status.
  int stop();

 private:
  std::string log_;
  std::optional<Process> process_;
  int port_ = 0;
};

/// Any value of Thrift's.
struct Value {
  std::string text;          ///< A number's digits, or a string's bytes.
  std::vector<Value> items;  ///< A map's keys and values take turns.
  std::map<int, Value> fields;

  const Value& operator[](int id) const { return fields.at(id); }
};

/// A connection to a Server.
class Wire {
 public:
  explicit Wire(const Server& server);
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  ~Wire();

  void send(std::string_view bytes) const;
  /// It has fewer bytes if the server hangs up.
  std::string receive(std::size_t size = 1000) const;

 private:
  int socket_;
};

/// It has logged in and opened a session. Each call throws the server's error.
class Client : public Wire {
 public:
  using Lines = std::vector<std::string>;

  explicit Client(const Server& server, const std::string& open_fields = "");

  Value call(std::string_view method, const std::string& fields) const;
  /// Makes a call with the session as its first field, and returns the new operation as one.
  std::string start(std::string_view method, const std::string& fields = "") const;
  std::string start_async(std::string_view statement, int timeout = 0) const;
  int state(const std::string& operation) const;
  /// Each row as its values with | between them, and NULL for a null.
  Lines fetch(const std::string& operation, int most = 1000, int orientation = 0) const;
  Lines run(std::string_view statement) const;

  std::string session;  ///< As a request's first field.
};

}  // namespace faro::test
