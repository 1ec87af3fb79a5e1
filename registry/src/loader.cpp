#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/registry/registry.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, std::string_view reason) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("cannot use the plugin {}: {}", path, reason));
}

}  // namespace

std::string builtin_plugin_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&builtin_plugin_folder), &library);
  return fs::weakly_canonical(library.dli_fname).parent_path() / "faro" / "plugins";
}

Registry& Registry::load(const Conf& conf) {
  for (const std::string& file : conf.list(kPlugins)) load_file(file);
  // An empty element does not stand for the working directory, as it does in PATH.
  if (const char* folders = secure_getenv("FARO_PLUGIN_PATH")) {
    for (const std::string& folder : split_list(folders, ':')) load_folder(folder);
  }
  return load_folder(builtin_plugin_folder());
}

Registry& Registry::load_file(const std::string& path) {
  // With a slash in the name, dlopen does not search the system's folders.
  const std::string file = fs::absolute(path).lexically_normal();
  std::error_code error;
  if (!fs::exists(file, error)) refuse(file, error ? error.message() : "there is no such file");
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message per thread.
  if (library == nullptr) refuse(file, fmt::format("it does not load ({})", dlerror()));
  void* entry = dlsym(library, "faro_plugin_entry");
  if (entry == nullptr) {
    dlclose(library);
    refuse(file, "it is a library, but exports no faro_plugin_entry");
  }
  return add(reinterpret_cast<faro_plugin_entry_fn>(entry), file);
}

Registry& Registry::load_folder(const std::string& path) {
  std::error_code error;
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (entry.path().extension() == ".so") files.push_back(entry.path());
  }
  if (error) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot read the plugin folder {}: {}", path, error.message()));
  }
  std::ranges::sort(files);
  for (const std::string& file : files) load_file(file);
  return *this;
}

}  // namespace faro
