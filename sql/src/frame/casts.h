#pragma once

#include "frame/binder.h"

namespace faro::sql {

bool is_integer(const DataType& type);
bool is_number(const DataType& type);

/// Spark's cast. With `or_null`, a value that does not fit becomes null.
Term cast_term(const Binder& binder, Term term, const DataType& to, bool or_null = false);

/// Casts what DuckDB would bring to a common type otherwise than Spark: a string beside a number
/// becomes a BIGINT or DOUBLE, and a FLOAT beside another number a DOUBLE. Throws for what Spark
/// does not mix.
void unify_terms(const Binder& binder, std::span<Term* const> terms);

}  // namespace faro::sql
