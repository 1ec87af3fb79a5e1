#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "faro/base/log.h"
#include "report/listener.h"

namespace faro {

/// The schedulers' way to the executors. It never calls back at once.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Takes an encoded ToExecutor.
  virtual void send(ExecutorId executor, Bytes message) = 0;
};

/// What both schedulers are given, and a test replaces.
struct SchedulerEnvironment {
  Backend& backend;
  Clock clock;
  std::vector<Listener*> listeners;
  Logger log = [](LogLevel, std::string_view) {};  ///< It must not wait.

  template <class... Parameters, class... Arguments>
  void tell(void (Listener::*event)(Parameters...), const Arguments&... arguments) const {
    for (Listener* listener : listeners) (listener->*event)(arguments...);
  }
};

}  // namespace faro
