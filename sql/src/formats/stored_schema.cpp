#include "formats/stored_schema.h"

#include <fmt/format.h>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

bool can_hold(const DataType& stored, const DataType& wanted) {
  using enum DataType::Kind;
  const auto is_integer = [](const DataType& type) {
    return type.kind >= int8 && type.kind <= int64;
  };
  switch (stored.kind) {
    case null: return true;
    case int8:
    case int16:
    case int32: return is_integer(wanted) || wanted.kind == float64;
    case int64: return is_integer(wanted);
    case float32: return wanted.kind == float32 || wanted.kind == float64;
    case decimal: return wanted.kind == decimal && wanted.scale >= stored.scale;
    case string:
    case binary: return wanted.kind == string || wanted.kind == binary;
    case other: return false;
    default: return stored.kind == wanted.kind;
  }
}

void check_readable_at(const DataType& stored, const DataType& wanted, const std::string& name) {
  if (!can_hold(stored, wanted)) {
    throw Error(ErrorCode::bad_data, fmt::format("the column {} is {}, which cannot be read as {}",
                                                 quote(name), stored.text(), wanted.text()));
  }
  for (const Field& child : wanted.children) {
    if (const auto found = find_stored_field(stored.children, child.name))
      check_readable_at(stored.children[*found].type, child.type, name + "." + child.name);
  }
}

void check_inferable(const Schema& fields, const std::string& prefix) {
  for (const Field& field : fields) {
    const std::string name = prefix + field.name;
    const auto is_same = [&](const Field& one) {
      return equal_ignoring_case(one.name, field.name);
    };
    std::string fault;
    if (field.type.kind == DataType::Kind::other) fault = "is " + field.type.other_name;
    if (field.name.empty() || !is_utf8(field.name) || field.name.find('\0') != std::string::npos)
      fault = "has a name that faro cannot use";
    if (std::ranges::count_if(fields, is_same) > 1) fault = "has the name of another";
    if (!fault.empty()) {
      throw Error(ErrorCode::unsupported,
                  fmt::format("the column {} {}; give a schema without it", quote(name), fault));
    }
    check_inferable(field.type.children, name + ".");
  }
}

// Returns how `fields` differ from those of the table, to which it adds the new ones if `merge`.
std::string unite_fields(Schema& table, const Schema& fields, bool merge,
                         const std::string& prefix) {
  for (const Field& field : fields) {
    const std::string name = prefix + field.name;
    const auto found = find_stored_field(table, field.name);
    if (!found) {
      if (!merge) return fmt::format("it has the column {}, unlike", quote(name));
      table.push_back(field);
      continue;
    }
    DataType& type = table[*found].type;
    if (type.kind != field.type.kind || (type.children.empty() && type != field.type)) {
      return fmt::format("the column {} is {}, but {} in", quote(name), field.type.text(),
                         type.text());
    }
    std::string difference = unite_fields(type.children, field.type.children, merge, name + ".");
    if (!difference.empty()) return difference;
  }
  for (const Field& field : table) {
    if (!merge && !find_stored_field(fields, field.name))
      return fmt::format("it lacks the column {} of", quote(prefix + field.name));
  }
  return {};
}

// Takes out of `unseen` the fields that are stored, at any depth.
void strike_stored(Schema& unseen, const Schema& stored) {
  Schema rest;
  for (Field& field : unseen) {
    if (const auto found = find_stored_field(stored, field.name)) {
      const DataType& type = stored[*found].type;
      strike_stored(field.type.children, type.children);
      if (field.type.children.empty() || type.kind == DataType::Kind::null) continue;
      field.type.other_name = "seen";
    }
    rest.push_back(std::move(field));
  }
  unseen = std::move(rest);
}

std::string first_unseen(const Schema& unseen) {
  const Field& field = unseen.front();
  return field.type.other_name.empty() ? field.name
                                       : field.name + "." + first_unseen(field.type.children);
}

}  // namespace

DataType unreadable_type(std::string description) {
  return DataType::other(std::move(description));
}

std::optional<std::size_t> find_stored_field(const Schema& fields, std::string_view name) {
  for (const bool exactly : {true, false}) {
    const auto matches = [&](const Field& field) {
      return exactly ? field.name == name : equal_ignoring_case(field.name, name);
    };
    const auto found = std::ranges::find_if(fields, matches);
    if (found == fields.end()) continue;
    if (std::any_of(found + 1, fields.end(), matches))
      throw Error(ErrorCode::bad_data, "several columns have the name " + quote(name));
    return found - fields.begin();
  }
  return std::nullopt;
}

void check_readable(const DataType& stored, const Field& wanted) {
  check_readable_at(stored, wanted.type, wanted.name);
}

Schema stored_table_schema(std::span<const DataFile> files, const Schema& given, bool merge,
                           std::string_view advice, const FormatContext& context,
                           const std::function<Schema(const ListedFile&)>& schema_of_file) {
  Schema table = given;
  Schema unseen = given;
  for (const DataFile& file : files) try {
      context.scope.cancel.check();
      const Schema stored =
          schema_of_file(ListedFile(context.file_systems.of(file.path), file.path, file.version));
      for (const Field& field : given) {
        if (const auto found = find_stored_field(stored, field.name))
          check_readable(stored[*found].type, field);
      }
      strike_stored(unseen, stored);
      if (!given.empty() || stored.empty()) continue;
      check_inferable(stored, "");
      const std::string difference = unite_fields(table, stored, merge || table.empty(), "");
      if (!difference.empty()) {
        throw Error(
            ErrorCode::bad_data,
            fmt::format("{} {}; {}", difference,
                        merge ? "an earlier file" : quote_if_needed(files[0].path), advice));
      }
    } catch (...) {
      rethrow_in_file(file.path);
    }
  const std::string first = quote_if_needed(files[0].path);
  if (table.empty()) throw Error(ErrorCode::bad_data, first + " has no columns");
  if (!unseen.empty()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the schema has the column {}, which is neither in {} nor in any other "
                            "file of the table",
                            quote(first_unseen(unseen)), first));
  }
  return table;
}

std::string chosen_option(const Options& options, std::string_view name,
                          std::initializer_list<std::string_view> choices) {
  const auto found = options.find(to_lower(name));
  if (found == options.end()) return std::string(*choices.begin());
  std::string value = to_lower(found->second);
  if (std::ranges::find(choices, value) == choices.end()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the option {} is {}, and must be one of: {}", name,
                            quote(found->second), fmt::join(choices, ", ")));
  }
  return value;
}

void rethrow_in_file(const std::string& path, std::string_view place) {
  const Error error = current_error();
  const std::string name = quote_if_needed(path);
  if (error.code() == ErrorCode::cancelled || std::string_view(error.what()).starts_with(name))
    throw;
  throw error.within(place.empty() ? name : fmt::format("{}, {}", name, place));
}

}  // namespace faro::sql
