#include "json_text.h"

#include <array>
#include <charconv>
#include <cmath>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/serde/detail/jvm/text.h"

namespace faro::json {
namespace {

void put_hex(std::string& out, unsigned byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += kDigits[byte >> 4 & 15];
  out += kDigits[byte & 15];
}

}  // namespace

void refuse_size(std::size_t limit) {
  throw Error(ErrorCode::unsupported, "a record is above the limit of " + format_size(limit) +
                                          " as JSON; read it in a program of your own");
}

void put_string(std::string& out, std::string_view text, std::size_t limit) {
  check_size(out.size() + text.size(), limit);
  const ByteView bytes = as_bytes(text);
  out += '"';
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const bool surrogate = jvm::is_surrogate(&bytes[i]);
    if (surrogate || bytes[i] < 0x20) {
      const unsigned unit = surrogate ? jvm::wide_unit(&bytes[i]) : bytes[i];
      out += "\\u";
      put_hex(out, unit >> 8);
      put_hex(out, unit);
      if (surrogate) i += 2;
      check_size(out.size(), limit);
    } else {
      if (text[i] == '"' || text[i] == '\\') out += '\\';
      out += text[i];
    }
  }
  out += '"';
}

// As Java prints it: plain from 0.001 to below 10^7, and always with a fraction.
void put_double(std::string& out, double number) {
  if (!std::isfinite(number)) {
    out += R"({"double":")";
    out += std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    out += "\"}";
    return;
  }
  std::array<char, 40> buffer{};
  const auto print = [&](auto... format) {
    return std::string_view(buffer.data(),
                            std::to_chars(buffer.begin(), buffer.end(), number, format...).ptr);
  };
  if (number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7)) {
    const std::string_view plain = print(std::chars_format::fixed);
    out += plain;
    if (plain.find('.') == std::string_view::npos) out += ".0";
    return;
  }
  std::string_view text = print(std::chars_format::scientific);
  if (text.find('.') == std::string_view::npos) text = print(std::chars_format::scientific, 1);
  const std::size_t e = text.find('e');
  out += text.substr(0, e);
  out += text[e + 1] == '-' ? "E-" : "E";
  out += text.substr(text.find_first_not_of('0', e + 2));
}

void put_bytes(std::string& out, ByteView bytes, std::size_t limit) {
  check_size(out.size() + 2 * bytes.size(), limit);
  out += R"({"bytes":")";
  for (const std::uint8_t byte : bytes) put_hex(out, byte);
  out += "\"}";
}

}  // namespace faro::json
