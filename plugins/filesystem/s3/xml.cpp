#include "xml.h"

#include <aws/common/xml_parser.h>

#include "aws.h"
#include "faro/base/text.h"

namespace faro::s3 {
namespace {

// No exception may pass through the parser.
int take_field(aws_xml_node* node, void* fields) noexcept try {
  const std::string name(text_of(aws_xml_node_get_name(node)));
  aws_byte_cursor body{};
  check(aws_xml_node_as_body(node, &body));
  (*static_cast<Fields*>(fields))[name] = filled(body.len + 1, [&](aws_byte_buf* out) {
    return aws_byte_buf_append_unescaped_xml(aws_default_allocator(), body, out);
  });
  return AWS_OP_SUCCESS;
} catch (const std::exception&) {
  return aws_raise_error(AWS_ERROR_INVALID_XML);
}

int take_child(aws_xml_node* node, void* into) noexcept try {
  Document& document = *static_cast<Document*>(into);
  const std::string_view name = text_of(aws_xml_node_get_name(node));
  if (name != "Contents" && name != "CommonPrefixes" && name != "Upload")
    return take_field(node, &document.fields);
  return aws_xml_node_traverse(node, take_field, &document.entries.emplace_back());
} catch (const std::exception&) {
  return aws_raise_error(AWS_ERROR_OOM);
}

}  // namespace

std::optional<Document> parse_document(std::string_view text, std::string_view root) {
  text = trim(text);
  if (!text.ends_with("</" + std::string(root) + ">")) return std::nullopt;
  Document document;
  const aws_xml_parser_options options{.doc = cursor_of(text),
                                       .on_root_encountered =
                                           [](aws_xml_node* node, void* into) {
                                             return aws_xml_node_traverse(node, take_child, into);
                                           },
                                       .user_data = &document};
  if (aws_xml_parse(aws_default_allocator(), &options) != AWS_OP_SUCCESS) return std::nullopt;
  return document;
}

std::string field(const Fields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found != fields.end() ? found->second : "";
}

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  }
  return escaped;
}

}  // namespace faro::s3
