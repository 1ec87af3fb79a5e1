// The functions that a Catalog adds to Spark's dialect.

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/core/detail/table_settings.h"
#include "functions/casts.h"

namespace faro::sql {
namespace {

std::string system_user() {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> texts(16 * kKiB);
  getpwuid_r(getuid(), &entry, texts.data(), texts.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(getuid());
}

// Java spells an offset in full, after the prefix that it was given with.
std::string java_zone_name(const SessionState& session) {
  const std::string& followed = session.runtime().key().time_zone;
  const std::string given = session.conf().text(kTimeZone);
  const std::size_t sign = given.find_first_of("+-");
  if (sign != 0 && sign != 3) return given.empty() ? followed : given;
  const std::string name = given.substr(0, sign) + followed.substr(3);
  return name.empty() ? "Z" : name;
}

std::optional<std::string> session_fact(const SessionState& session, std::string_view name) {
  if (name == "current_database" || name == "current_schema") return session.current_database();
  if (name == "current_catalog") return std::string(kCatalogName);
  if (name == "current_user" || name == "session_user" || name == "user") return system_user();
  if (name == "current_timezone") return java_zone_name(session);
  return std::nullopt;
}

dialect::Term call_udf(const Udf& udf, const dialect::Call& call) {
  if (call.arguments.size() + 1 != udf.signature.size())
    refuse_statement(fmt::format("{} needs {} argument{}", udf.name, udf.signature.size() - 1,
                                 udf.signature.size() == 2 ? "" : "s"));
  std::vector<std::string> values;
  std::vector<std::string> names;
  for (const dialect::Term& argument : call.arguments) {
    if (argument.body) refuse_statement(udf.name + " takes no lambda");
    const DataType& wanted = udf.signature[values.size() + 1].type;
    const DataType::Kind kind = argument.type.kind;
    names.push_back(argument.name);
    if (kind == DataType::Kind::string || kind == DataType::Kind::null) {
      values.push_back(dialect::cast(argument, wanted).sql);
    } else {
      // The function itself matches a struct's fields by name.
      values.push_back(wanted.children.empty() ? dialect::assign(argument, wanted).sql
                                               : argument.sql);
    }
  }
  return {.sql = fmt::format("{}({})", quote_name(udf.name), join(values)),
          .type = udf.signature[0].type,
          .name = fmt::format("{}({})", udf.name, join(names)),
          .once = true};
}

void check_plain_call(const dialect::Call& call) {
  if (call.distinct || call.ignore_nulls || call.filter || !call.within_group.empty() ||
      !call.over.empty())
    refuse_statement(call.name + " is no aggregate or window function");
}

}  // namespace

std::optional<dialect::Term> Catalog::call(const dialect::Call& call) {
  if (const std::optional<std::string> fact = session_fact(*session_, call.name)) {
    check_plain_call(call);
    if (!call.arguments.empty()) refuse_statement(call.name + " takes no arguments");
    dialect::Term term = dialect::string_literal(*fact);
    term.name = (call.name == "current_database" ? "current_schema" : call.name) + "()";
    return term;
  }
  for (const Udf& udf : session_->udfs()) {
    if (udf.name != call.name) continue;
    check_plain_call(call);
    return call_udf(udf, call);
  }
  return std::nullopt;
}

}  // namespace faro::sql
