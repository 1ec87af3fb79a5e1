#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace faro::s3 {

/// The texts of some elements, by their names.
using Fields = std::map<std::string, std::string, std::less<>>;

/// A reply of S3: the fields of its root, and those of the objects, folders or uploads in it.
struct Document {
  Fields fields;
  std::vector<Fields> entries;
};

/// Nothing unless the text is a whole document with this root.
std::optional<Document> parse_document(std::string_view text, std::string_view root);

/// Empty if it is missing.
std::string field(const Fields& fields, std::string_view name);

std::string escape_xml(std::string_view text);

}  // namespace faro::s3
