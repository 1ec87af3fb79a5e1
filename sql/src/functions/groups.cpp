#include "functions/native.h"
#include "functions/table.h"

namespace faro::sql::dialect {

extern const Group kArithmetic;
extern const Group kConditionals;
extern const Group kPredicates;

extern const Natives kArithmeticNatives;
extern const Natives kCastNatives;

std::span<const Group* const> function_groups() {
  static constexpr const Group* kAll[]{
      &kArithmetic,
      &kPredicates,
      &kConditionals,
  };
  return kAll;
}

std::span<const Natives* const> native_groups() {
  static constexpr const Natives* kAll[]{
      &kArithmeticNatives,
      &kCastNatives,
  };
  return kAll;
}

}  // namespace faro::sql::dialect
