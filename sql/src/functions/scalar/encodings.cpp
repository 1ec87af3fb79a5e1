#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "faro/base/detail/hex.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/scalar/values.h"
#include "functions/table.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

Term to_binary(Call& call) {
  const std::string format =
      call.arguments.size() > 1 ? to_lower(*call.arguments[1].literal) : "hex";
  const std::string_view prefix = call.name == "to_binary" ? "faro_" : "faro_try_";
  if (format == "utf-8" || format == "utf8") return fill("encode($0)", call, Kind::binary);
  if (format == "hex") return fill(fmt::format("{}unhex($0)", prefix), call, Kind::binary);
  if (format != "base64") refuse_argument(call, 1, "'hex', 'utf-8' or 'base64'");
  return fill(fmt::format("{}unbase64($0, true)", prefix), call, Kind::binary);
}

Term binary_to_char(Call& call) {
  const std::string format = to_lower(*call.arguments[1].literal);
  if (format == "utf-8") return fill("faro_binary_text($0)", call, Kind::string);
  if (format != "hex" && format != "base64") refuse_argument(call, 1, "'hex', 'utf-8' or 'base64'");
  return call_function(format, {call.arguments[0]});
}

constexpr Function kEncodingRows[]{
    {"base64", "binary", "string", "faro_base64($0)"},
    {"unbase64", "string", "binary", "faro_unbase64($0, false)"},
    {"hex", "long", "string", "hex($0)"},
    {"hex", "string", "string", "hex(encode($0))"},
    {"hex", "binary~", "string", "hex($0)"},
    {"unhex", "string", "binary", "faro_try_unhex($0)"},
    {"to_binary try_to_binary", "string string!?", {}, {}, to_binary},
    {"to_char to_varchar", "binary~ string!", {}, {}, binary_to_char},
    {"encode", "string string", "binary", "faro_encode($*)"},
    {"decode", "binary string", "string", "faro_decode($*)"},
    {"is_valid_utf8", "string", "boolean", "($0 = $0)"},
    {"is_valid_utf8", "binary~", "boolean", "(encode(faro_make_valid_utf8($0)) = $0)"},
    {"make_valid_utf8 validate_utf8 try_validate_utf8", "string", "string", "$0"},
    {"make_valid_utf8", "binary~", "string", "faro_make_valid_utf8($0)"},
    {"validate_utf8", "binary~", "string", "faro_validate_utf8($0)"},
    {"try_validate_utf8", "binary~", "string", "faro_try_validate_utf8($0)"},
};

// In lines of 76 characters, as MIME has it.
void to_base64(NativeRow& row) {
  const std::string_view bytes = row.text(0);
  std::string& out = row.buffer();
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    if (at > 0 && at % 57 == 0) out += "\r\n";
    const std::size_t count = std::min<std::size_t>(bytes.size() - at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= (bytes[at + i] & 0xff) << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i)
      out += i <= count ? kBase64Digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  row.give_text(out);
}

// Java's decoder skips foreign characters. The strict form skips only white space.
void from_base64(NativeRow& row) {
  const std::string_view text = row.text(0);
  std::string& out = row.buffer();
  std::uint32_t bits = 0;
  std::size_t digits = 0;
  std::size_t pads = 0;
  bool is_malformed = false;
  for (const char c : text) {
    const std::size_t value = kBase64Digits.find(c);
    if (value == std::string_view::npos) {
      pads += c == '=' ? 1 : 0;
      is_malformed = is_malformed || (c != '=' && row.get<bool>(1) && !trim({&c, 1}).empty());
      continue;
    }
    is_malformed = is_malformed || pads > 0;
    bits = bits << 6 | static_cast<std::uint32_t>(value);
    if (++digits % 4 != 1) out += static_cast<char>(bits >> (4 - digits % 4) % 4 * 2);
  }
  if (is_malformed || digits % 4 == 1 || (pads > 0 && (pads > 2 || digits % 4 + pads != 4)))
    return row.fail("[CONVERSION_INVALID_INPUT] " + quote(text, 60) + " is not Base64");
  row.give_text(out);
}

void from_hexadecimal(NativeRow& row) {
  const std::string_view text = row.text(0);
  if (const auto bytes = from_hex(row.buffer().append(text.size() % 2, '0').append(text)))
    return row.give_text(*bytes);
  row.fail("[CONVERSION_INVALID_INPUT] " + quote(text, 60) + " is not hexadecimal");
}

class Charset {
 public:
  explicit Charset(std::string_view name) : name_(to_lower(name)) {
    if (std::string_view(" us-ascii iso-8859-1 utf-8 utf-16be utf-16le utf-16 utf-32 ")
            .find(" " + name_ + " ") == std::string_view::npos)
      throw Error(ErrorCode::bad_data, "[INVALID_PARAMETER_VALUE.CHARSET] " + quote(name, 60) +
                                           " is not US-ASCII, ISO-8859-1, UTF-8, UTF-16BE, "
                                           "UTF-16LE, UTF-16 or UTF-32");
  }

  // Java writes the big end first, and a mark of that only in UTF-16.
  void encode(NativeRow& row) {
    const bool has_order = name_ == "utf-16" || name_ == "utf-32";
    convert(row, "utf-8", has_order ? name_ + "be" : name_,
            name_ == "utf-16" && !row.text(0).empty() ? "\xfe\xff" : "");
  }
  void decode(NativeRow& row) { convert(row, name_, "utf-8", ""); }

 private:
  void convert(NativeRow& row, const std::string& from, const std::string& to,
               std::string_view mark) {
    UErrorCode error = U_ZERO_ERROR;
    if (source_.isNull() != 0) {
      source_.adoptInstead(ucnv_open(from.c_str(), &error));
      target_.adoptInstead(ucnv_open(to.c_str(), &error));
      ucnv_setToUCallBack(source_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                          &error);
      ucnv_setFromUCallBack(target_.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr,
                            nullptr, &error);
    }
    const std::string_view text = row.text(0);
    std::string& out = row.buffer() += mark;
    out.resize(text.size() * 4 + 8);
    char* end = out.data() + mark.size();
    const char* start = text.data();
    ucnv_convertEx(target_.getAlias(), source_.getAlias(), &end, out.data() + out.size(), &start,
                   text.end(), nullptr, nullptr, nullptr, nullptr, 1, 1, &error);
    if (U_SUCCESS(error) != 0) return row.give_text({out.data(), end});
    row.fail(fmt::format("[MALFORMED_CHARACTER_CODING] {} cannot go from {} to {}", quote(text, 60),
                         from, to));
  }

  std::string name_;
  icu::LocalUConverterPointer source_;
  icu::LocalUConverterPointer target_;
};

constexpr Native kEncodingNativeRows[]{
    {"base64", "binary", "string", to_base64},
    {"unbase64", "string boolean", "binary", from_base64, kHasTry},
    {"unhex", "string", "binary", from_hexadecimal, kHasTry},
    {"encode", "string string", "binary",
     [](NativeRow& row) { row.compiled<Charset>(1).encode(row); }},
    {"decode", "binary string", "string",
     [](NativeRow& row) { row.compiled<Charset>(1).decode(row); }},
    {"make_valid_utf8", "binary", "string",
     [](NativeRow& row) { row.give_text(append_valid_utf8(row.buffer(), row.text(0))); }},
    {"validate_utf8", "binary", "string",
     [](NativeRow& row) {
       if (is_utf8(row.text(0))) return row.give_text(row.text(0));
       row.fail("[INVALID_UTF8_STRING] " + quote(row.text(0), 60) + " is not UTF-8");
     },
     kHasTry},
};

}  // namespace

std::string& append_valid_utf8(std::string& out, std::string_view bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t start = at;
    U8_FWD_1(data, at, bytes.size());
    const std::string_view character = bytes.substr(start, at - start);
    out += is_utf8(character) ? character : "\ufffd";
  }
  return out;
}

extern const Group kEncodings{"Encodings", Role::scalar, kEncodingRows};
extern const Natives kEncodingNatives{kEncodingNativeRows};

}  // namespace faro::sql::dialect
