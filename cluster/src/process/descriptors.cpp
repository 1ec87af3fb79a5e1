#include "faro/cluster/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace faro {

// A new descriptor gets the lowest number that is free.
void hold_standard_descriptors() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) >= 0) continue;
    const int holder = open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    if (holder > STDERR_FILENO) close(holder);  // Another thread was faster.
  }
}

void raise_descriptor_limit() {
  // Docker may allow a billion, and some programs that a task starts close each in turn.
  constexpr rlim_t kEnough = rlim_t{1} << 20;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, kEnough));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace faro
