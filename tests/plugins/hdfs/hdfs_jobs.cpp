// Prints what a program can tell about a text file on HDFS, and about its own process.
//
// Usage: hdfs_jobs URL

#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstdio>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/faro.h"

namespace {

bool has_jvm() { return faro::read_file("/proc/self/maps").find("libjvm") != std::string::npos; }

// What a JVM would change if it were let.
std::string process_state() {
  std::string state = std::setlocale(LC_ALL, nullptr);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    state += " " + std::to_string(reinterpret_cast<std::uintptr_t>(action.sa_handler));
  }
  return state;
}

void print_what_a_child_gets(const faro::FileSystems& systems, const std::string& url) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    try {
      systems.of(url).stat(url);
    } catch (const faro::Error& error) {
      std::printf("child: %s\n", error.what());
    }
    std::fflush(stdout);
    _exit(0);
  }
  waitpid(child, nullptr, 0);
}

void drive(faro::Context& sc) {
  const std::string& url = sc.arguments().at(0);
  const std::string state = process_state();
  std::printf("a JVM before: %d\n", has_jvm());
  const auto lines = sc.text_file(url);
  std::printf("a JVM after: %d\nthe same process: %d\n", has_jvm(), state == process_state());
  for (std::uint32_t partition = 0; partition < lines.num_partitions(); ++partition)
    std::printf("at: %s\n", faro::join(lines.preferred_locations(partition), " ").c_str());
  // One side of a zip is read on a fiber.
  std::printf("pairs: %s\n", std::to_string(lines.zip(lines).count()).c_str());
  print_what_a_child_gets(sc.file_systems(), url);
}

}  // namespace

int main(int argc, char** argv) { return faro::run(argc, argv, drive); }
