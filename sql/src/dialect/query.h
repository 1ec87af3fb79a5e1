#pragma once

#include "dialect/rows.h"

namespace faro::sql::dialect::resolve {

Output translate(const ast::Query& query, const Surroundings& around);

/// A SELECT over the rows of its FROM. It has the order of `whole`, whose keys may see those rows.
Output translate_select(const ast::Select& select, Rows rows, const ast::Query& whole,
                        const Surroundings& around);

/// These rows have no WHERE.
Rows translate_from(const ast::From& from, const Surroundings& around);
Rows translate_source(const ast::Source& source, const Surroundings& around);
Rows translate_join(Rows left, const ast::Join& join, const Surroundings& around);
Rows translate_pivot(Rows rows, const ast::Pivot& pivot, const Surroundings& around);
Rows translate_unpivot(Rows rows, const ast::Unpivot& unpivot, const Surroundings& around);
/// Adds the columns of a generator that reads the rows.
Rows with_generator(Rows rows, const ast::LateralView& view, const Surroundings& around);

/// The SQL of a LIMIT or the like, which is a constant INT.
std::string row_count(const Expr& count, std::string_view clause, Translation& translation);

}  // namespace faro::sql::dialect::resolve
