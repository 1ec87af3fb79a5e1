#include <fmt/core.h>

#include "commands.h"
#include "faro/serde/serializer.h"
#include "faro/serde/type_text.h"

namespace faro::cli {
namespace {

ParsedType type_given(const Call& call) {
  try {
    return ParsedType(call.value("TYPE"));
  } catch (const Error& error) {
    wrong_call(error.what());
  }
}

void print_schema(const Call& call) {
  const Serializer serializer(call.registry, call.conf,
                              call.has("--serializer") ? call.value("--serializer") : "capnp");
  const ParsedType parsed = type_given(call);
  const std::string schema = Plan(serializer, parsed.type()).schema();
  if (schema.empty()) {
    throw Error(ErrorCode::unsupported,
                fmt::format("the serializer {} has no schemas", serializer.name()));
  }
  fmt::print("{}", schema);
}

}  // namespace

Command schema_command() {
  return {.name = "schema",
          .summary = "Print the schema with which other tools read the records of a type",
          .options = {{.name = "TYPE",
                       .help = "A type as faro inspect shows it, such as 'tuple<string,i64>'",
                       .required = true},
                      {.name = "--serializer",
                       .help = "The serializer; by default capnp",
                       .value = "NAME"}},
          .run = print_schema};
}

}  // namespace faro::cli
