#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Thrift's binary protocol and its SASL transport, spelled out. The tests do without the server's
/// IDL and library, so that a wrong id there shows.
namespace faro::test::thrift {

inline std::string big_endian(std::int64_t number, int bytes) {
  std::string out;
  while (bytes-- > 0) out += static_cast<char>(number >> 8 * bytes);
  return out;
}
inline std::string sized(std::string_view text) {
  return big_endian(std::ssize(text), 4).append(text);
}

inline std::string field(char type, int id, const std::string& value) {
  return type + big_endian(id, 2) + value;
}
inline std::string flag(int id, bool value) { return field(2, id, big_endian(value ? 1 : 0, 1)); }
inline std::string i16(int id, int value) { return field(6, id, big_endian(value, 2)); }
inline std::string i32(int id, int value) { return field(8, id, big_endian(value, 4)); }
inline std::string i64(int id, std::int64_t value) { return field(10, id, big_endian(value, 8)); }
inline std::string text(int id, std::string_view value) { return field(11, id, sized(value)); }
inline std::string record(int id, const std::string& fields) {
  return field(12, id, fields + '\0');
}
inline std::string map_of_one(int id, std::string_view key, std::string_view value) {
  return field(13, id, "\x0b\x0b" + big_endian(1, 4) + sized(key) + sized(value));
}
inline std::string list_of_one(int id, std::string_view value) {
  return field(15, id, '\x0b' + big_endian(1, 4) + sized(value));
}

inline std::string call(std::string_view method, const std::string& fields) {
  return sized(big_endian(0x80010001, 4) + sized(method) + big_endian(7, 4) + record(1, fields) +
               '\0');
}

inline std::string login(std::string_view password) {
  return '\1' + sized("PLAIN") + '\2' + sized(std::string("\0ann\0", 5).append(password));
}

}  // namespace faro::test::thrift
