#include "commands.h"
#include "program.h"

int main(int argc, char** argv) {
  return faro::cli::run_program(argc, argv, faro::cli::all_commands());
}
