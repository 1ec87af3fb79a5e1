#pragma once

#include <cstdint>
#include <vector>

#include "faro/abi/plugin.h"

namespace faro::kit {

/// The faro_plugin that offers some tables.
class Plugin {
 public:
  template <class... Tables>
  explicit Plugin(const Tables*... tables) {
    (add(tables), ...);
    plugin_ = {sizeof plugin_,     FARO_ABI_VERSION, list(codecs_),
               list(serializers_), list(shuffles_),  list(registrators_)};
  }
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;

  const faro_plugin* get() const { return &plugin_; }

 private:
  void add(const faro_codec* table) { codecs_.push_back(table); }
  void add(const faro_serializer* table) { serializers_.push_back(table); }
  void add(const faro_shuffle* table) { shuffles_.push_back(table); }
  void add(const faro_registrator* table) { registrators_.push_back(table); }

  template <class Table>
  static const Table* const* list(std::vector<const Table*>& tables) {
    tables.push_back(nullptr);
    return tables.data();
  }

  std::vector<const faro_codec*> codecs_;
  std::vector<const faro_serializer*> serializers_;
  std::vector<const faro_shuffle*> shuffles_;
  std::vector<const faro_registrator*> registrators_;
  faro_plugin plugin_{};
};

}  // namespace faro::kit

/// Defines a plugin's entry point: `FARO_PLUGIN(faro::kit::codec<Example>());`
#define FARO_PLUGIN(...)                                           \
  extern "C" const faro_plugin* faro_plugin_entry(std::uint32_t) { \
    static const ::faro::kit::Plugin plugin(__VA_ARGS__);          \
    return plugin.get();                                           \
  }                                                                \
  static_assert(true)
