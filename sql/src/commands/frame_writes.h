#pragma once

#include "save/save.h"

namespace faro::sql {

// What a DataFrame's writer does with tables. The rows have their schema, the name is spelled as
// in a statement, and the request's path is unused. Its format may be empty.

void save_as_table(SessionState& session, const Query& rows, const std::string& name,
                   const WriteRequest& request);
void insert_into_table(SessionState& session, const Query& rows, const std::string& name,
                       const WriteRequest& request);
/// All rows of a table or a view.
Query whole_table(SessionState& session, const std::string& name);

}  // namespace faro::sql
