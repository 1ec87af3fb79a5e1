#pragma once

#include <functional>

#include "catalog/catalog.h"

namespace faro::sql {

// The statements of Spark's dialect. Each is first parsed, which changes nothing, and then run.

/// The rows that a statement gives, if it gives any.
using Answer = std::optional<Query>;
/// Runs a statement. One that ends in a query takes that off the same tokens.
using Action = std::function<Answer(Catalog&)>;

/// Throws for a statement that faro lacks.
Action parse_statement(dialect::Tokens& tokens);

// Each of these starts after the statement's first words, which statement.cpp lists.

Action parse_create_database(dialect::Tokens& tokens);
Action parse_alter_database(dialect::Tokens& tokens);
Action parse_drop_database(dialect::Tokens& tokens);
Action parse_use(dialect::Tokens& tokens);

Action parse_create_table(dialect::Tokens& tokens, bool external);
Action parse_drop(dialect::Tokens& tokens, bool view);
Action parse_alter(dialect::Tokens& tokens, bool view);
Action parse_repair(dialect::Tokens& tokens);
Action parse_insert(dialect::Tokens& tokens, bool overwrite);
Action parse_truncate(dialect::Tokens& tokens);

/// It starts after CREATE, and gives nothing unless a view follows.
Action parse_create_view(dialect::Tokens& tokens);
/// ALTER VIEW name AS.
Action parse_view_query(dialect::Tokens& tokens, const Name& name);
Action parse_cache(dialect::Tokens& tokens, bool lazy);
Action parse_uncache(dialect::Tokens& tokens);
Action parse_clear_cache(dialect::Tokens& tokens);
Action parse_refresh(dialect::Tokens& tokens);

/// Nothing for what faro cannot show.
Action parse_show(dialect::Tokens& tokens);
Action parse_show_create(dialect::Tokens& tokens);
Action parse_describe(dialect::Tokens& tokens);
Action parse_explain(dialect::Tokens& tokens);

/// Runs SET or RESET, whose values are no tokens. Returns false for any other statement.
bool run_setting(SessionState& session, std::string_view statement, Answer& answer);
/// Replaces each `${key}`, as Spark does before it parses.
std::string with_variables(const SessionState& session, std::string_view statement);

/// An action that gives no rows. The statement must have ended.
Action without_rows(const dialect::Tokens& tokens, std::function<void(Catalog&)> run);

/// Throws for a view.
LockedTable locked_table(Catalog& catalog, const Name& name);

}  // namespace faro::sql
