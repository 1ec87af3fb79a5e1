#include "calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "results.h"

namespace faro::cli {
namespace {

using namespace std::chrono_literals;
using sql::detail::ClientSession;
using sql::detail::Listing;
using sql::detail::Operation;

// Hive counts its versions from 0. The sixth brought results by column.
constexpr std::int32_t kOldestProtocol = 5;
constexpr std::int32_t kNewestProtocol = 9;
// JDBC asks for a statement's state without a pause, and its cancel waits for the answer.
constexpr auto kPatience = 200ms;

std::string key_of(const hive::Handle& handle) { return handle.id.guid + handle.id.secret; }

hive::Handle handle_of(const std::string& key) {
  hive::Handle handle;
  handle.id.guid = key.substr(0, key.size() / 2);
  handle.id.secret = key.substr(key.size() / 2);
  return handle;
}

const char* sql_state_of(const Error& error) {
  switch (error.code()) {
    case ErrorCode::invalid_argument: return "42000";
    case ErrorCode::bad_data: return "22000";
    case ErrorCode::unsupported: return "0A000";
    case ErrorCode::cancelled: return "HY008";
    default: return "HY000";
  }
}

template <class Report>
void describe_error(Report& report, const Error& error) {
  report.__set_sql_state(sql_state_of(error));
  report.__set_error_code(0);
  report.__set_message(error.what());
}

void open_session(Caller& caller, const hive::OpenRequest& request, hive::OpenResponse& response) {
  // The JDBC driver needs this one in the answer.
  const std::string fetch_size = "hive.server2.thrift.resultset.default.fetch.size";
  response.configuration[fetch_size] = "1000";
  response.protocol = std::clamp(request.protocol, 0, kNewestProtocol);
  if (request.protocol < kOldestProtocol)
    throw Error(ErrorCode::unsupported,
                "the client needs version 6 of the protocol, or a later one");
  ClientSession::Settings settings;
  std::string database;
  for (const auto& [given, value] : request.configuration) {
    std::string_view key = given;
    for (const std::string_view prefix : {"set:", "hiveconf:", "hivevar:"}) {
      if (key.starts_with(prefix)) key.remove_prefix(prefix.size());
    }
    if (given == "use:database") {
      database = value;
    } else if (key == fetch_size) {
      response.configuration[fetch_size] = value;
    } else {
      settings.emplace_back(key, value);
    }
  }
  response.__set_session(handle_of(caller.handles.open_session(&caller, settings, database)));
}

void close_session(Caller& caller, const hive::HandleRequest& request, hive::Response&) {
  caller.handles.close_session(key_of(request.handle));
}

void accept_client_info(Caller& caller, const hive::HandleRequest& request, hive::Response&) {
  caller.handles.session(key_of(request.handle));
}

void give_info(Caller& caller, const hive::InfoRequest& request, hive::InfoResponse& response) {
  // Tools choose their SQL by the product's name and version, so those are the dialect's.
  static const std::map<std::int32_t, std::string> kTexts{
      {13, "faro"}, {14, "\\"}, {17, "Spark SQL"}, {18, "4.1.2"},
      {25, "N"},    {29, "`"},  {10006, ""}};
  constexpr std::array kLongestNames{30, 32, 35};
  // Even an error must have a value.
  response.value.__set_text("");
  caller.handles.session(key_of(request.session));
  if (kTexts.contains(request.type)) return response.value.__set_text(kTexts.at(request.type));
  if (std::ranges::count(kLongestNames, request.type) == 0)
    throw Error(ErrorCode::unsupported, fmt::format("GetInfo has no type {}", request.type));
  response.value = {};
  response.value.__set_length(128);
}

void await_end(Caller& caller, Operation& operation) {
  for (Operation::Status status; !status.has_ended();) {
    status = operation.await(kPatience);
    if (status.error) throw Error(*status.error);
    if (caller.has_left()) operation.cancel();
  }
}

// An operation has a handle while its caller waits, so that the end of its session cancels it.
void give_operation(Caller& caller, const hive::Handle& session,
                    const std::shared_ptr<Operation>& operation, std::int32_t type, bool waits,
                    hive::Response& response) {
  const std::string key = caller.handles.add_operation(key_of(session), operation);
  try {
    if (waits) await_end(caller, *operation);
  } catch (const Error&) {
    caller.handles.close_operation(key);
    throw;
  }
  hive::Handle handle = handle_of(key);
  handle.__set_operation_type(type);
  handle.__set_has_result_set(true);
  response.__set_operation(handle);
}

void execute(Caller& caller, const hive::ExecuteRequest& request, hive::Response& response) {
  for (const auto& [key, value] : request.configuration) {
    if (to_lower(key).starts_with("spark."))
      throw Error(ErrorCode::unsupported, quote(key) + " cannot be set for one statement; use SET");
  }
  const auto operation =
      caller.handles.session(key_of(request.session))
          ->execute(request.statement, std::chrono::seconds(request.timeout_seconds));
  give_operation(caller, request.session, operation, 0, !request.run_async, response);
}

void start_listing(Caller& caller, const hive::Handle& session, Listing listing,
                   hive::Response& response) {
  // Hive's number for each kind.
  constexpr std::array kTypes{2, 3, 4, 5, 6, 1, 7, 8, 8};
  const std::int32_t type = kTypes.at(static_cast<std::size_t>(listing.kind));
  const auto operation = caller.handles.session(key_of(session))->list(std::move(listing));
  give_operation(caller, session, operation, type, true, response);
}

template <Listing::Kind Kind>
void list(Caller& caller, const hive::ListRequest& request, hive::Response& response) {
  start_listing(caller, request.session, {Kind, request.schema, request.name, request.column},
                response);
}

void list_tables(Caller& caller, const hive::TablesRequest& request, hive::Response& response) {
  start_listing(caller, request.session,
                {Listing::Kind::tables, request.schema, request.name, "", request.types}, response);
}

void give_state(Caller& caller, const hive::HandleRequest& request, hive::StateResponse& response) {
  // Hive's number for each state.
  constexpr std::array kStates{7, 1, 2, 3, 8, 5};
  const auto [state, error] = caller.handles.operation(key_of(request.handle))->await(kPatience);
  response.__set_state(kStates.at(static_cast<std::size_t>(state)));
  response.__set_has_result_set(true);
  if (error) describe_error(response, *error);
}

void cancel(Caller& caller, const hive::HandleRequest& request, hive::Response&) {
  const auto operation = caller.handles.operation(key_of(request.handle));
  operation->cancel();
  // Clients expect to see the new state at once.
  operation->await(5s);
}

void close_operation(Caller& caller, const hive::HandleRequest& request, hive::Response&) {
  caller.handles.close_operation(key_of(request.handle));
}

void give_schema(Caller& caller, const hive::HandleRequest& request,
                 hive::SchemaResponse& response) {
  const auto operation = caller.handles.operation(key_of(request.handle));
  await_end(caller, *operation);
  response.__set_schema(described(operation->schema()));
}

void fetch(Caller& caller, const hive::FetchRequest& request, FetchResponse& response) {
  static const std::map<std::int32_t, Operation::From> kOrientations{
      {0, Operation::From::next}, {1, Operation::From::prior}, {4, Operation::From::first}};
  const auto operation = caller.handles.operation(key_of(request.operation));
  if (request.fetch_type != 0) {
    // It asks for the statement's log, which has no lines.
    response.schema = {{"operation_log", sql::DataType::Kind::string}};
    return response.page.columns.resize(1);
  }
  if (!kOrientations.contains(request.orientation))
    throw Error(ErrorCode::unsupported,
                "only the next, the prior or the first rows can be fetched");
  // A page without rows would pass for the end.
  if (request.most_rows <= 0)
    throw Error(ErrorCode::invalid_argument, "a fetch must ask for at least one row");
  await_end(caller, *operation);
  response.schema = operation->schema();
  operation->fetch(kOrientations.at(request.orientation),
                   static_cast<std::size_t>(request.most_rows), response.page);
}

// Its answer has no status.
void give_query_id(Caller&, Message& message) {
  hive::QueryIdResponse response;
  response.id = to_hex(as_bytes(message.argument<hive::HandleRequest>().handle.id.guid));
  message.reply(response);
}

template <class Request, class Response>
void run_call(void (*run)(Caller&, const Request&, Response&), Caller& caller, Message& message) {
  const auto request = message.argument<Request>();
  Response response;
  try {
    run(caller, request, response);
  } catch (...) {
    response.status.code = hive::StatusCode::error;
    describe_error(response.status, current_error());
  }
  message.reply(response);
}

template <auto Run>
void call(Caller& caller, Message& message) {
  run_call(Run, caller, message);
}

struct Method {
  std::string_view name;
  void (*answer)(Caller& caller, Message& message);
};

constexpr auto kMethods =
    std::to_array<Method>({{"OpenSession", call<open_session>},
                           {"CloseSession", call<close_session>},
                           {"SetClientInfo", call<accept_client_info>},
                           {"GetInfo", call<give_info>},
                           {"ExecuteStatement", call<execute>},
                           {"GetCatalogs", call<list<Listing::Kind::catalogs>>},
                           {"GetSchemas", call<list<Listing::Kind::schemas>>},
                           {"GetTables", call<list_tables>},
                           {"GetTableTypes", call<list<Listing::Kind::table_types>>},
                           {"GetColumns", call<list<Listing::Kind::columns>>},
                           {"GetTypeInfo", call<list<Listing::Kind::types>>},
                           {"GetFunctions", call<list<Listing::Kind::functions>>},
                           {"GetPrimaryKeys", call<list<Listing::Kind::primary_keys>>},
                           {"GetCrossReference", call<list<Listing::Kind::foreign_keys>>},
                           {"GetOperationStatus", call<give_state>},
                           {"CancelOperation", call<cancel>},
                           {"CloseOperation", call<close_operation>},
                           {"GetResultSetMetadata", call<give_schema>},
                           {"FetchResults", call<fetch>},
                           {"GetQueryId", give_query_id}});

}  // namespace

void answer_call(Caller& caller, Message& message) {
  const auto* const method = std::ranges::find(kMethods, message.method(), &Method::name);
  if (method != kMethods.end()) return method->answer(caller, message);
  message.refuse({Message::Refusal::UNKNOWN_METHOD, "faro has no call " + quote(message.method())});
}

}  // namespace faro::cli
