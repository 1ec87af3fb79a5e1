// SET, RESET and `${key}`.

#include <fmt/core.h>

#include <algorithm>

#include "commands/answers.h"
#include "commands/commands.h"
#include "commands/statement.h"
#include "faro/base/text.h"
#include "faro/core/detail/settings.h"
#include "faro/core/detail/table_settings.h"
#include "session/settings.h"

namespace faro::sql {
namespace {

constexpr std::string_view kHidden = "*********(redacted)";
constexpr std::string_view kKeyAndValue = "key STRING, value STRING";

/// What a session's settings look like to its user.
class ShownSettings {
 public:
  explicit ShownSettings(const SessionState& session)
      : session_(&session), known_(all_settings(session.context().registry())) {}

  const Setting* declared(std::string_view key) const {
    const auto found = std::ranges::find_if(
        known_, [&](const Setting& one) { return equal_ignoring_case(one.key, key); });
    return found != known_.end() ? &*found : nullptr;
  }

  // A server's clients must not read the secrets that it was started with.
  std::optional<std::string> value(std::string_view key) const {
    const Conf& conf = session_->conf();
    if (const Conf::Entry* entry = conf.find(key))
      return entry->source != "SET" && is_secret(*entry, conf, known_) ? std::string(kHidden)
                                                                       : entry->value;
    if (equal_ignoring_case(key, kTimeZone.key)) return session_->runtime().key().time_zone;
    if (const auto fixed = fixed_setting(key)) return std::string(*fixed);
    const Setting* setting = declared(key);
    if (setting == nullptr || setting->fallback.empty()) return std::nullopt;
    return std::string(setting->fallback);
  }

  void check_changeable(std::string_view key) const {
    const auto is_it = [&](const Setting& one) { return equal_ignoring_case(one.key, key); };
    const bool is_static = is_it(kWarehouse) || is_it(kCatalogFolder);
    if (std::ranges::any_of(kTableSettings, is_it) && !is_static) return;
    const std::string lower = to_lower(key);
    if (declared(key) != nullptr || lower.starts_with("spark.hadoop."))
      refuse_statement(
          fmt::format("{} cannot change in a session; give it with --conf", quote(key)));
    if (lower.starts_with("spark.faro.")) refuse_statement("faro has no setting " + quote(key));
  }

 private:
  const SessionState* session_;
  std::vector<Setting> known_;
};

// DuckDB's dialect sees the temporary views as they are when the session turns to it.
void share_views_with_duckdb(SessionState& session) {
  for (const auto& [key, view] : session.views().all()) {
    Catalog catalog(session);
    catalog.use_for(Catalog::Use::explain);
    try {
      auto shared = std::make_shared<TempView>(*view);
      shared->rows = catalog.query(catalog.table(Name{key}));
      shared->rows.lease = nullptr;
      session.set_view(view->name, shared->rows);
      session.views().set(key, std::move(shared));
    } catch (const Error&) {
      // A view that no longer works in its own dialect is left out.
    }
  }
}

void apply_settings(SessionState& session, Conf conf) {
  const Dialect before = session.dialect();
  session.configure(std::move(conf));
  if (before == Dialect::spark && session.dialect() == Dialect::duckdb)
    share_views_with_duckdb(session);
}

void reset_key(SessionState& session, std::string_view key) {
  Conf conf = session.context().conf();
  if (!key.empty()) ShownSettings(session).check_changeable(key);
  for (const Conf::Entry& entry : session.conf().entries()) {
    if (!key.empty() && !equal_ignoring_case(entry.key, key))
      conf.set(entry.key, entry.value, entry.source);
  }
  apply_settings(session, std::move(conf));
}

// Spark takes backticks off. faro takes quotes off its own settings too, as DuckDB's SET has them.
std::string_view unquoted(std::string_view text, std::string_view marks) {
  const bool is_quoted = text.size() > 1 && text.front() == text.back() &&
                         marks.find(text.front()) != std::string_view::npos;
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::string_view checked_key(std::string_view text) {
  const std::string_view key = unquoted(trim(text), "`");
  const auto is_plain = [](char c) { return is_storable_name({&c, 1}) || c == '.' || c == ':'; };
  if (key.empty() || (key == trim(text) && !std::ranges::all_of(key, is_plain)))
    refuse_statement(fmt::format("{} is no setting's key; write SET key=value", quote(trim(text))));
  return key.starts_with("hivevar:") || key.starts_with("hiveconf:") ? key.substr(key.find(':') + 1)
                                                                     : key;
}

void set_time_zone(SessionState& session, std::string_view statement) {
  dialect::Tokens tokens(statement);
  tokens.expect("SET TIME ZONE");
  const std::string zone = tokens.accept("LOCAL") ? "" : tokens.string();
  tokens.expect_end();
  set_key(session, kTimeZone.key, zone);
}

Query all_of_settings(const SessionState& session, bool with_meanings) {
  const ShownSettings shown(session);
  std::vector<AnswerRow> rows;
  if (with_meanings) {
    for (const Setting& setting : kTableSettings)
      rows.push_back(
          {std::string(setting.key), shown.value(setting.key), std::string(setting.doc), ""});
    std::ranges::sort(rows);
    return answer_of("key STRING, value STRING, meaning STRING, `Since version` STRING", rows);
  }
  for (const Conf::Entry& entry : session.conf().entries())
    rows.push_back({entry.key, shown.value(entry.key)});
  return answer_of(kKeyAndValue, rows);
}

std::string variable_value(const ShownSettings& settings, std::string_view reference) {
  const std::size_t colon = reference.find(':');
  const std::string_view scope =
      colon == std::string_view::npos ? "spark" : reference.substr(0, colon);
  if (scope == "env" || scope == "system")
    refuse_statement(fmt::format("faro does not substitute ${{{}}}; SET a key to its value",
                                 quote_if_needed(reference)));
  if (scope != "spark" && scope != "sparkconf" && scope != "hivevar" && scope != "hiveconf")
    return fmt::format("${{{}}}", reference);
  // Spark would put nothing in its place, which is seldom what was meant.
  const std::optional<std::string> value = settings.value(reference.substr(colon + 1));
  if (!value || *value == kHidden)
    refuse_statement(fmt::format("${{{}}} has no value; SET it, or to keep the text SET {}=false",
                                 quote_if_needed(reference), kSubstitution.key));
  return *value;
}

}  // namespace

void set_key(SessionState& session, std::string_view key, std::string_view value) {
  ShownSettings(session).check_changeable(key);
  apply_settings(session, Conf(session.conf()).set(key, value, "SET"));
}

bool run_setting(SessionState& session, std::string_view statement, Answer& answer) {
  std::size_t at = 0;
  const dialect::Token verb = dialect::take_token(statement, at);
  if (!verb.is_one_of("SET RESET")) return false;
  if (statement.find('\0') != std::string_view::npos || !is_utf8(statement))
    refuse_statement("the statement has a NUL, or is not UTF-8");
  std::string_view rest = trim(statement.substr(at));
  while (rest.ends_with(';')) rest = trim(rest.substr(0, rest.size() - 1));
  const dialect::Token second = dialect::take_token(statement, at);
  const dialect::Token third = dialect::take_token(statement, at);

  if (verb.is("RESET")) {
    reset_key(session, rest.empty() ? rest : checked_key(rest));
  } else if (second.is("TIME") && third.is("ZONE")) {
    set_time_zone(session, statement);
  } else if (second.is_one_of("VAR VARIABLE CATALOG ROLE") && third.is_name()) {
    dialect::refuse_at(second.place, "faro has no statement SET " + second.value());
  } else if (rest.empty() || rest == "-v") {
    answer = all_of_settings(session, !rest.empty());
  } else if (const std::size_t equals = rest.find('='); equals != std::string_view::npos) {
    const std::string_view key = checked_key(rest.substr(0, equals));
    const bool is_own = to_lower(key).starts_with("spark.faro.");
    set_key(session, key, unquoted(trim(rest.substr(equals + 1)), is_own ? "`'" : "`"));
  } else {
    const std::string key(checked_key(rest));
    answer =
        answer_of(kKeyAndValue, {{key, ShownSettings(session).value(key).value_or("<undefined>")}});
  }
  return true;
}

std::string with_variables(const SessionState& session, std::string_view statement) {
  constexpr std::size_t kLongestResult = 32 * kMiB;
  if (statement.find("${") == std::string_view::npos || !session.conf().flag(kSubstitution))
    return std::string(statement);
  const ShownSettings settings(session);
  std::string text;
  for (std::size_t start = 0; (start = statement.find("${")) != std::string_view::npos;) {
    const std::size_t end = statement.find_first_of("} \t\r\n", start);
    if (end == std::string_view::npos) break;
    const bool is_reference = statement[end] == '}' && end > start + 2;
    text += statement.substr(0, is_reference ? start : end);
    if (is_reference)
      text += variable_value(settings, statement.substr(start + 2, end - start - 2));
    if (text.size() > kLongestResult)
      refuse_statement("the statement's variables make it too long");
    statement.remove_prefix(is_reference ? end + 1 : end);
  }
  return text += statement;
}

}  // namespace faro::sql
