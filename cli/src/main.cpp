#include <cstdio>

#include "arguments.h"
#include "commands.h"
#include "faro/base/error.h"
#include "faro/core/detail/settings.h"
#include "faro/core/run.h"

int main(int argc, char** argv) {
  using namespace faro;
  serve_if_executor(argc, argv);
  try {
    const std::vector<cli::Command> commands = cli::all_commands();
    if (auto invocation = cli::parse_arguments(argc, argv, commands)) {
      cli::Call& call = invocation->call;
      call.registry.load(call.conf);
      check_keys(call.conf, call.registry);
      invocation->command->run(call);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw_errno("write", "to stdout");
    return 0;
  } catch (...) {
    const Error error = current_error();
    std::fprintf(stderr, "faro: %s\n", error.what());
    return error.code() == ErrorCode::invalid_argument ? 2 : 1;
  }
}
