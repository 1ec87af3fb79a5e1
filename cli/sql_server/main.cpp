#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "faro/cluster/descriptors.h"
#include "faro/cluster/interrupts.h"
#include "faro/core/detail/settings.h"
#include "faro/core/detail/sql_server_settings.h"
#include "faro/core/run.h"
#include "listener.h"
#include "program.h"
#include "sql.h"

namespace faro::cli {
namespace {

constexpr Setting kPort{
    .key = "--port", .kind = SettingKind::integer, .fallback = "10000", .max = UINT16_MAX};

std::atomic<bool> asked_to_stop = false;

// A second signal ends the process at once.
void stop_at_signal(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int) { asked_to_stop = true; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(signal, &action, nullptr);
}

void run_server(const Call& call) {
  Conf conf = call.conf;
  if (call.has("--master")) conf.set(kMaster.key, call.value("--master"), "--master");
  if (conf.find(kShowProgress.key) == nullptr) conf.set(kShowProgress.key, "false");
  for (const Setting& setting : kSqlServerSettings) conf.check(setting);
  // OpenSSL writes to a socket without asking to be spared this.
  std::signal(SIGPIPE, SIG_IGN);
  hold_standard_descriptors();
  // What is wrong with the port or the password is said before a cluster is asked for anything.
  Listener listener(conf, call.has("--host") ? call.value("--host") : "127.0.0.1",
                    static_cast<std::uint16_t>(call.number(kPort)));
  run_driver(conf, {.registry = call.registry}, [&](Context& context) {
    const sql::Session first(context);
    Handles handles(std::bind_front(&Handles::ClientSession::open, std::cref(first)),
                    static_cast<std::size_t>(conf.number(kServerSessions)));
    stop_at_signal(SIGTERM);
    stop_at_signal(SIGINT);
    std::printf("faro sql-server is listening on %s%s\n", listener.address().c_str(),
                listener.has_tls() ? " with TLS" : "");
    std::fflush(stdout);
    listener.run(handles, [] { return asked_to_stop || Interrupts::signalled(); });
  });
}

}  // namespace
}  // namespace faro::cli

int main(int argc, char** argv) {
  const std::array commands{faro::cli::sql_server_command(faro::cli::run_server)};
  return faro::cli::run_program(argc, argv, commands);
}
