#include "faro/core/code.h"

#include <elf.h>
#include <fmt/core.h>
#include <link.h>

#include <mutex>

#include "faro/base/checksum.h"
#include "faro/base/error.h"
#include "rdd/fingerprint.h"

namespace faro {
namespace {

struct FunctionTable {
  std::mutex mutex;  // A library that is loaded late adds its functions while tasks run.
  std::vector<detail::AnyFunction> functions{nullptr};
  std::uint32_t digest = 0;
};

FunctionTable& function_table() {
  static auto* const table = new FunctionTable;  // Tasks may still run during exit.
  return *table;
}

// The notes hold the build id, which the linker derives from the whole binary.
std::uint32_t digest_of_notes() {
  std::uint32_t digest = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* program, std::size_t, void* result) {
        auto& sum = *static_cast<std::uint32_t*>(result);
        for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (segment.p_type != PT_NOTE) continue;
          sum = crc32c({std::bit_cast<const std::uint8_t*>(program->dlpi_addr + segment.p_vaddr),
                        segment.p_memsz},
                       sum);
        }
        return 1;  // The program comes first, and ends the walk.
      },
      &digest);
  return digest;
}

}  // namespace

FunctionId detail::register_function(AnyFunction function, const char* name) noexcept {
  FunctionTable& table = function_table();
  const std::lock_guard lock(table.mutex);
  table.functions.push_back(function);
  table.digest = crc32c(as_bytes(name), table.digest);
  return FunctionId(static_cast<std::uint32_t>(table.functions.size() - 1));
}

detail::AnyFunction detail::find_function(FunctionId id) {
  FunctionTable& table = function_table();
  const std::lock_guard lock(table.mutex);
  if (id.value == 0 || id.value >= table.functions.size()) {
    throw Error(ErrorCode::invalid_argument,
                "a task names a function that this process lacks; build RDDs after main has "
                "started, and link the libraries that build them instead of loading them later");
  }
  return table.functions[id.value];
}

const std::string& program_fingerprint() {
  static const std::string fingerprint = [] {
    const std::uint32_t build = digest_of_notes();
    const std::lock_guard lock(function_table().mutex);
    return fmt::format("{:08x}-{:08x}", build, function_table().digest);
  }();
  return fingerprint;
}

}  // namespace faro
