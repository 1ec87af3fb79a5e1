#pragma once

#include <functional>
#include <string>
#include <utility>

#include "faro/kit/registrator.h"
#include "faro/registry/component.h"

#pragma GCC visibility push(default)

namespace faro {

using kit::Classes;

/// A registrator from the application's own code, for `spark.kryo.registrator` to name:
///
///     registry.add(faro::registrator("flights", [](faro::Classes& c) { c.add<Flight>(); }));
///
/// The function may run many times and in any thread, and makes the same calls each time.
inline Component registrator(std::string name, std::function<void(Classes&)> register_classes) {
  const auto run = [function = std::move(register_classes)](const faro_settings&,
                                                            faro_classes& table) {
    Classes classes(&table);
    function(classes);
  };
  return {.name = std::move(name), .origin = "the program", .table = RegisterClasses(run)};
}

}  // namespace faro

#pragma GCC visibility pop
