#include <arpa/inet.h>

#include <algorithm>

#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "functions/scalar/values.h"
#include "functions/table.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

using UrlPart = std::optional<std::string_view>;

bool is_alphanumeric(char c) { return is_ascii_letter(c) || is_ascii_digit(c); }

bool is_space_or_control(char32_t code) {
  return code <= 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 ||
         code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000;
}

// Whether it has only these marks, and what any part of a URI may have.
bool has_only(UrlPart part, std::string_view marks) {
  for (std::string_view rest = part.value_or(""); !rest.empty();) {
    const std::string_view character = take_character(rest);
    const char c = character[0];
    const bool is_allowed =
        c == '%' ? rest.size() >= 2 && from_hex(rest.substr(0, 2))
                 : is_alphanumeric(c) || !is_space_or_control(code_point(character)) ||
                       marks.find(c) != std::string_view::npos ||
                       std::string_view("_-!.~'()*;:&=+$,").find(c) != std::string_view::npos;
    if (!is_allowed) return false;
  }
  return true;
}

// Cuts off what follows the first such mark.
UrlPart take_after(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

bool is_host(std::string_view host) {
  in6_addr address{};
  if (host.starts_with('[') && host.ends_with(']'))
    return inet_pton(AF_INET6, std::string(host.substr(1, host.size() - 2)).c_str(), &address) == 1;
  if (host.ends_with('.')) host.remove_suffix(1);
  for (UrlPart rest = host; rest;) {
    std::string_view label = *rest;
    rest = take_after(label, '.');
    if (label.empty() || label.front() == '-' || label.back() == '-' ||
        !std::ranges::all_of(label, [](char c) { return is_alphanumeric(c) || c == '-'; }))
      return false;
    if (!rest && label.size() < host.size() && !is_ascii_letter(label[0]))
      return inet_pton(AF_INET, std::string(host).c_str(), &address) == 1;
  }
  return true;
}

// The parts as java.net.URI finds them.
struct Url {
  UrlPart scheme, authority, user, host, path, query, file, fragment;

  bool parse(std::string_view text) {
    fragment = take_after(text, '#');
    if (!has_only(fragment, "/?@[]")) return false;
    if (const std::size_t end = text.find_first_of(":/?");
        end != std::string_view::npos && text[end] == ':') {
      scheme = text.substr(0, end);
      text.remove_prefix(end + 1);
      const auto is_in_scheme = [](char c) {
        return is_alphanumeric(c) || c == '+' || c == '-' || c == '.';
      };
      if (end == 0 || !is_ascii_letter(scheme->front()) ||
          !std::ranges::all_of(*scheme, is_in_scheme))
        return false;
      if (!text.starts_with('/')) return !text.empty() && has_only(text, "/?@[]");
    }
    if (text.starts_with("//")) {
      const std::string_view given = text.substr(2, text.find_first_of("/?", 2) - 2);
      text.remove_prefix(2 + given.size());
      if (given.empty() ? text.empty() && !fragment : !parse_authority(given)) return false;
    }
    file = text;
    query = take_after(text, '?');
    path = text;
    return has_only(path, "/@") && has_only(query, "/?@[]");
  }

  // One that names no server is allowed, and has no host.
  bool parse_authority(std::string_view text) {
    authority = text;
    const UrlPart after_user = take_after(text, '@');
    const std::string_view server = after_user.value_or(text);
    const std::size_t colon = server.find(':', server.starts_with('[') ? server.find(']') : 0);
    const std::string_view port = colon == std::string_view::npos ? "" : server.substr(colon + 1);
    if (!is_host(server.substr(0, colon)) || !std::ranges::all_of(port, is_ascii_digit) ||
        (!port.empty() && parse_integer(port).value_or(INT64_MAX) > INT32_MAX) ||
        (after_user && !has_only(text, "")))
      return has_only(authority, "@");
    host = server.substr(0, colon);
    if (after_user) user = text;
    return true;
  }
};

UrlPart query_value(UrlPart query, std::string_view key) {
  while (query) {
    std::string_view pair = *query;
    query = take_after(pair, '&');
    if (const UrlPart value = take_after(pair, '='); value && pair == key) return value;
  }
  return {};
}

void parse_url(NativeRow& row) {
  constexpr std::pair<std::string_view, UrlPart Url::*> kParts[]{
      {"HOST", &Url::host},     {"PATH", &Url::path},          {"QUERY", &Url::query},
      {"REF", &Url::fragment},  {"PROTOCOL", &Url::scheme},    {"FILE", &Url::file},
      {"USERINFO", &Url::user}, {"AUTHORITY", &Url::authority}};
  const bool has_key = row.size() > 2;
  if (has_key && row.text(1) != "QUERY") return row.give_null();
  Url url;
  if (!url.parse(row.text(0)))
    return row.fail("[INVALID_URL] " + quote(row.text(0)) + " is no URL");
  UrlPart found;
  for (const auto& [name, part] : kParts) {
    if (name == row.text(1)) found = url.*part;
  }
  if (has_key) found = query_value(found, row.text(2));
  found ? row.give_text(*found) : row.give_null();
}

void url_encode(NativeRow& row) {
  std::string& out = row.buffer();
  for (const char c : row.text(0)) {
    if (is_alphanumeric(c) || std::string_view(".-*_ ").find(c) != std::string_view::npos) {
      out += c == ' ' ? '+' : c;
    } else {
      out += {'%', "0123456789ABCDEF"[c >> 4 & 15], "0123456789ABCDEF"[c & 15]};
    }
  }
  row.give_text(out);
}

void url_decode(NativeRow& row) {
  const std::string_view text = row.text(0);
  std::string& out = row.buffer();
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      out += text[at] == '+' ? ' ' : text[at];
      continue;
    }
    const std::optional<std::string> byte = from_hex(text.substr(at + 1, 2));
    if (!byte || byte->empty())
      return row.fail("[CANNOT_DECODE_URL] " + quote(text) + " has a % without two digits");
    out += *byte;
    at += 2;
  }
  std::string repaired;
  row.give_text(is_utf8(out) ? out : append_valid_utf8(repaired, out));
}

constexpr Function kUrlRows[]{
    {"parse_url try_parse_url", "string string", "string", "faro_$f($*)"},
    {"parse_url try_parse_url", "string string string", "string", "faro_$f($*)"},
    {"url_encode url_decode try_url_decode", "string", "string", "faro_$f($0)"},
};

constexpr Native kUrlNativeRows[]{
    {"parse_url", "string string string...", "string", parse_url, kHasTry},
    {"url_encode", "string", "string", url_encode},
    {"url_decode", "string", "string", url_decode, kHasTry},
};

}  // namespace

extern const Group kUrls{"URLs", Role::scalar, kUrlRows};
extern const Natives kUrlNatives{kUrlNativeRows};

}  // namespace faro::sql::dialect
