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
extern const Group kMath;
extern const Group kBits;
extern const Group kStrings;
extern const Group kRegexes;
extern const Group kEncodings;
extern const Group kHashes;
extern const Group kCiphers;
extern const Group kPrintf;
extern const Group kNumberFormats;
extern const Group kUrls;
extern const Group kDates;
extern const Group kIntervals;
extern const Group kConversions;

extern const Natives kArithmeticNatives;
extern const Natives kCastNatives;
extern const Natives kMathNatives;
extern const Natives kBitNatives;
extern const Natives kStringNatives;
extern const Natives kRegexNatives;
extern const Natives kEncodingNatives;
extern const Natives kHashNatives;
extern const Natives kCipherNatives;
extern const Natives kPrintfNatives;
extern const Natives kNumberFormatNatives;
extern const Natives kUrlNatives;
extern const Natives kDateNatives;
extern const Natives kIntervalNatives;
extern const Natives kConversionNatives;

std::span<const Group* const> function_groups() {
  static constexpr const Group* kAll[]{
      &kArithmetic, &kPredicates, &kConditionals, &kMath,        &kBits,       &kStrings,
      &kRegexes,    &kEncodings,  &kHashes,       &kCiphers,     &kPrintf,     &kNumberFormats,
      &kUrls,       &kDates,      &kIntervals,    &kConversions, &kAggregates, &kStatistics,
      &kWindows,    &kGenerators, &kArrays,       &kMaps,        &kLambdas,    &kJson,
  };
  return kAll;
}

std::span<const Natives* const> native_groups() {
  static constexpr const Natives* kAll[]{
      &kArrayNatives,        &kJsonNatives, &kArithmeticNatives, &kCastNatives,
      &kMathNatives,         &kBitNatives,  &kStringNatives,     &kRegexNatives,
      &kEncodingNatives,     &kHashNatives, &kCipherNatives,     &kPrintfNatives,
      &kNumberFormatNatives, &kUrlNatives,  &kDateNatives,       &kIntervalNatives,
      &kConversionNatives,
  };
  return kAll;
}

}  // namespace faro::sql::dialect
