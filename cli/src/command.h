#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/base/conf.h"
#include "faro/registry/registry.h"

namespace faro::cli {

struct Option {
  std::string_view name;  ///< Such as "--codec", or "FILE" for an argument that goes by position.
  std::string_view help;
  std::string_view value;  ///< What a "--" option takes, such as "NAME". A flag takes nothing.
  bool required = false;
  bool many = false;  ///< Takes all the arguments that are left.
};

inline constexpr Option kMasterOption{
    .name = "--master",
    .help =
        "local[N], local[*] (the default), local-cluster[N,cores,MB], spark://HOST:PORT, "
        "yarn or slurm",
    .value = "MASTER"};

/// What a command is called with.
struct Call {
  Conf conf;
  Registry registry;
  std::map<std::string, std::vector<std::string>, std::less<>> given;  ///< By the option's name.
  char** argv = nullptr;

  bool has(std::string_view option) const { return given.contains(option); }
  /// Empty if the option was not given.
  std::string value(std::string_view option) const {
    const auto found = given.find(option);
    return found == given.end() ? std::string() : found->second.back();
  }
  /// The value of an option that is declared as a setting is, with its name as the key.
  std::int64_t number(const Setting& option) const;
  /// Throws if the file that `option` names, to be written, is one of `inputs`.
  void refuse_to_replace(std::string_view option, const std::vector<std::string>& inputs) const;
};

/// Throws the invalid_argument error for a mistake on the command line.
[[noreturn]] void wrong_call(const std::string& message);

/// What each stream of a codec or serializer starts with.
ByteView magic_of(const Component& component);
/// The name of the codec or serializer with the longest magic that `fits`, or an empty string.
std::string name_by_magic(const Registry& registry, ComponentKind kind,
                          const std::function<bool(ByteView magic)>& fits);

/// Whether one of `settings` has the entry's key.
bool is_read(const Conf::Entry& entry, const std::vector<Setting>& settings);

/// A command writes its results to stdout and all else to stderr. It fails by throwing: an
/// invalid_argument error gives exit status 2, and any other 1.
struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  void (*run)(const Call& call);
  bool warns_of_keys = true;  ///< Not if the call's registry may lack some that are read.
};

}  // namespace faro::cli
