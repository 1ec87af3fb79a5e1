#include "functions/native.h"
#include "functions/table.h"

namespace faro::sql::dialect {

// Those of nested/.
extern const Group kAggregates;
extern const Group kStatistics;
extern const Group kWindows;
extern const Group kGenerators;
extern const Group kArrays;
extern const Group kMaps;
extern const Group kLambdas;
extern const Group kJson;
extern const Natives kArrayNatives;
extern const Natives kJsonNatives;

// Those of scalar/.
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
      &kAggregates,
      &kStatistics,
      &kWindows,
      &kGenerators,
      &kArrays,
      &kMaps,
      &kLambdas,
      &kJson,
  };
  return kAll;
}

std::span<const Natives* const> native_groups() {
  static constexpr const Natives* kAll[]{
      &kArrayNatives,
      &kJsonNatives,
      &kArithmeticNatives,
      &kCastNatives,
  };
  return kAll;
}

}  // namespace faro::sql::dialect
