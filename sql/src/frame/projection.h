#pragma once

#include "frame/binder.h"

namespace faro::sql {

/// Throws unless each term has a value for each row, which an aggregate has not.
void check_row_wise(const Binder& binder, std::vector<Term> terms);
/// Nests the frame unless the terms, which are bound to it, can take in its columns' SQL.
void make_room(Frame& frame, std::span<const Term> terms);
/// The columns that the terms give over the frame.
std::vector<Attribute> attributes_of(const Frame& frame, std::span<const Term> terms);
/// A row for each group of the first `keys` terms. `grouping` is such as "ROLLUP", or empty.
Frame aggregated(Frame frame, std::vector<Term> terms, std::size_t keys,
                 std::string_view grouping = "");
/// The frame without the columns that only some operators can find.
Frame only_visible(Frame frame);
/// A condition, whose type is checked.
Term bind_condition(const Binder& binder, const Column& condition);

}  // namespace faro::sql
