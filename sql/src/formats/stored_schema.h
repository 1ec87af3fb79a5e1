#pragma once

#include <functional>
#include <optional>

#include "formats/format.h"

/// How the schemas that ORC and Avro files hold relate to their table's. In a stored schema,
/// Kind::other is a type that faro cannot read, and `other_name` describes it.
namespace faro::sql {

inline constexpr std::size_t kDeepestStoredType = 32;

DataType unreadable_type(std::string description);

/// The field of exactly this name, or else the one that differs only in case.
std::optional<std::size_t> find_stored_field(const Schema& fields, std::string_view name);

/// Throws unless each stored value of the column either fits `wanted` or can be seen not to.
void check_readable(const DataType& stored, const Field& wanted);

/// For Format::prepare. With `merge` the table has the columns of all files, which otherwise must
/// agree. `advice` ends the message if they do not.
Schema stored_table_schema(std::span<const DataFile> files, const Schema& given, bool merge,
                           std::string_view advice, const FormatContext& context,
                           const std::function<Schema(const ListedFile&)>& schema_of_file);

/// The option in lower case, which must be among the choices. The first is the default.
std::string chosen_option(const Options& options, std::string_view name,
                          std::initializer_list<std::string_view> choices);

/// In a catch block: throws the exception as an Error that names the file once.
[[noreturn]] void rethrow_in_file(const std::string& path, std::string_view place = {});

}  // namespace faro::sql
