#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "functions/functions.h"

namespace faro::sql::dialect {

/// A word of Function::parameters.
struct Parameter {
  std::string_view kind;
  bool exact = false;
  bool literal = false;
  bool optional = false;
  bool repeats = false;
  std::string_view fallback{};
};

std::vector<std::string_view> words_of(std::string_view text);
std::vector<Parameter> parse_parameters(std::string_view text);
/// The type that a kind or a result names, which may be DDL.
DataType named_type(std::string_view word);

/// Whether a value of this type is of the parameter's kind, if need be after an implicit cast.
bool fits(const DataType& type, const Parameter& parameter, bool with_casts);
/// Whether there are as many arguments as the parameters allow, and each fits.
bool fit(std::span<const Term> arguments, std::span<const Parameter> parameters, bool with_casts);
/// Casts arguments that fit, and adds the defaults.
void bind_arguments(Call& call, std::span<const Parameter> parameters);

}  // namespace faro::sql::dialect
