#include "json_text.h"

#include <array>
#include <cmath>

#include "faro/base/detail/hex.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/serde/detail/java_real.h"
#include "faro/serde/detail/jvm/text.h"

namespace faro::json {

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
      std::array<std::uint8_t, 2> code{};
      store_be(code.data(), static_cast<std::uint16_t>(unit));
      out += "\\u" + to_hex(code);
      if (surrogate) i += 2;
      check_size(out.size(), limit);
    } else {
      if (text[i] == '"' || text[i] == '\\') out += '\\';
      out += text[i];
    }
  }
  out += '"';
}

void put_double(std::string& out, double number) {
  std::array<char, detail::kLongestReal> text{};
  if (!std::isfinite(number)) out += R"({"double":")";
  out.append(text.data(), detail::write_java_real(text.data(), number));
  if (!std::isfinite(number)) out += "\"}";
}

void put_bytes(std::string& out, ByteView bytes, std::size_t limit) {
  check_size(out.size() + 2 * bytes.size(), limit);
  out += R"({"bytes":")";
  const std::size_t start = out.size();
  out.resize(start + 2 * bytes.size());
  write_hex(&out[start], bytes);
  out += "\"}";
}

}  // namespace faro::json
