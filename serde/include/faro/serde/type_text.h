#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "faro/abi/type.h"

#pragma GCC visibility push(default)

namespace faro {

/// One line of ASCII that says all that a serializer's bytes depend on, such as
/// `tuple<string,i64>`. Types with the same wire form have the same text. Files keep it for ever,
/// and docs/packed.md has its grammar.
std::string type_text(const faro_type& type);

/// The type that a text describes, for data that the program was not compiled with. Its objects own
/// their data. A copy is cheap, and several threads may share one.
///
///     const ParsedType parsed("tuple<string,i64>");
///     const Objects rows(parsed.type(), 256);
///     Decoder(Plan(serializer, parsed.type())).decode(input, rows.data(), rows.size());
///     to_json(parsed.type(), rows.at(0));  // ["SFO",15]
class ParsedType {
 public:
  /// Throws bad_data, with the position, for a text that is malformed or beyond the limits.
  explicit ParsedType(std::string_view text);

  /// It lasts while any copy of this does.
  const faro_type& type() const { return *type_; }

 private:
  std::shared_ptr<const faro_type> type_;
};

/// An object of any described type as one line of JSON, in the form that a Value has. It differs
/// only where a JVM cannot hold the data: a u64 keeps its value, and a string that is not UTF-8 is
/// printed as bytes.
std::string to_json(const faro_type& type, const void* object);

}  // namespace faro

#pragma GCC visibility pop
