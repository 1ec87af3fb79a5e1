#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "faro/abi/registrator.h"
#include "faro/kit/boundary.h"
#include "faro/kit/info.h"
#include "faro/serde/type_of.h"

namespace faro::kit {

/// The serializer's table of classes. See faro_classes.
class Classes {
 public:
  explicit Classes(faro_classes* table) : table_(table) {}

  /// Makes a record or an enum known, with the types inside it, and gives none of them an id.
  template <class T>
  Classes& describe() {
    call(table_->describe, table_, &type_of<T>());
    return *this;
  }

  /// Describes a record or an enum and gives it an id, as Kryo's `register` does.
  template <class T>
  Classes& add(std::int32_t id = FARO_NEXT_CLASS_ID) {
    const char* name = type_of<T>().name;
    if (name == nullptr) {
      throw Error(ErrorCode::invalid_argument,
                  "only a FARO_RECORD or a FARO_ENUM is added by its type; add others by name");
    }
    return describe<T>().add(name, id);
  }

  /// Gives a class an id by its name, such as "java.util.ArrayList" or "[Lexample.Point;".
  Classes& add(std::string_view name, std::int32_t id = FARO_NEXT_CLASS_ID) {
    call(table_->add, table_, std::string(name).c_str(), id);
    return *this;
  }

 private:
  faro_classes* table_;
};

/// The table of a registrator:
///
///     struct Example {
///       static constexpr Info kInfo{...};
///       static void register_classes(Classes& classes);  // Or with `Settings settings` after it.
///     };
template <class Registrator>
const faro_registrator* registrator() {
  static const faro_registrator table{
      .struct_size = sizeof(faro_registrator),
      .info = detail::info_of<Registrator>(),
      .register_classes = [](const faro_settings* settings, faro_classes* known,
                             faro_error* error) {
        return guard(error, [&] {
          Classes classes(known);
          if constexpr (requires { Registrator::register_classes(classes); }) {
            Registrator::register_classes(classes);
          } else {
            Registrator::register_classes(classes, Settings(settings));
          }
        });
      }};
  return &table;
}

}  // namespace faro::kit
