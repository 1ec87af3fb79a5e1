#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "faro/abi/plugin.h"
#include "faro/base/conf.h"
#include "faro/registry/component.h"

#pragma GCC visibility push(default)

namespace faro {

inline constexpr Setting kPlugins{
    .key = "spark.faro.plugins",
    .kind = SettingKind::list,
    .doc = "Plugin files to load before those in FARO_PLUGIN_PATH and the built-in ones."};

/// The codecs, serializers, shuffle managers and registrators that a program can use. The first of
/// a name wins. A copy is cheap, and several threads may read one.
class Registry {
 public:
  using Entry = std::shared_ptr<const Component>;

  /// Loads the files in `spark.faro.plugins`, the folders in FARO_PLUGIN_PATH, and then the folder
  /// of built-in plugins. Throws for a file that is no usable plugin, and says why.
  Registry& load(const Conf& conf);
  Registry& load_file(const std::string& path);
  /// Loads each `*.so` in the order of their names.
  Registry& load_folder(const std::string& path);

  /// Adds a plugin that is linked into the program.
  Registry& add(faro_plugin_entry_fn entry, const std::string& origin = "the program");
  Registry& add(Component component);

  /// In the order of loading, hidden ones too.
  const std::vector<Entry>& components() const { return components_; }
  /// The component that its name finds instead of this one, or null.
  Entry hidden_by(const Component& component) const;
  /// Sorted, without aliases or hidden ones.
  std::vector<std::string> names(ComponentKind kind) const;

  /// Null if nothing answers to the name.
  Entry try_find(ComponentKind kind, std::string_view name) const;
  /// Throws an error that lists the choices if nothing answers to the name.
  Entry find(ComponentKind kind, std::string_view name) const;
  /// The same for the value of a setting, which the error names.
  Entry find(ComponentKind kind, const Conf& conf, const Setting& setting) const;

 private:
  std::vector<Entry> components_;
  std::vector<faro_plugin_entry_fn> entries_;
};

/// The folder of built-in plugins, which lies beside this library.
std::string builtin_plugin_folder();

}  // namespace faro

#pragma GCC visibility pop
