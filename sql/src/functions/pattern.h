#pragma once

#include <initializer_list>

#include "functions/functions.h"

namespace faro::sql::dialect {

// A *pattern* is DuckDB's SQL that needs no parentheses around it, with these signs:
//   $0, $1, ...  a term                  $*, $2*  all terms, or those from $2 on, with commas
//   $d  "DISTINCT " if the call has it   $w       the call's FILTER and OVER clauses
//   $z  the session's time zone          $$       a dollar
// Where it repeats a term that is long or must run once, variables hold the terms, so all of them
// are computed. That cannot be done in a pattern with $w, which repeats them.

inline constexpr std::size_t kLongestRepeated = 300;

/// For SQL that becomes a part of a pattern.
std::string escaped(std::string_view sql);

/// The pattern must give exactly `type`. The term has no name.
Term fill(std::string_view pattern, std::span<const Term> terms, DataType type);
Term fill(std::string_view pattern, std::initializer_list<Term> terms, DataType type);
Term fill(std::string_view pattern, const Call& call, DataType type);
/// The same inside DuckDB's CAST to `type`, unless that is nested or BOOLEAN.
Term fill_as(std::string_view pattern, const Call& call, DataType type);

/// Gives `body` terms that it may repeat: these, or variables for them.
Term with_variables(std::span<const Term> terms,
                    const std::function<Term(std::span<const Term>)>& body);

/// A pattern over the arguments' names, in which $f is the function's.
std::string fill_label(std::string_view label, const Call& call);

}  // namespace faro::sql::dialect
