#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "faro/base/bytes.h"

namespace faro {

std::string encode_hex(ByteView bytes);
std::optional<Bytes> decode_hex(std::string_view text);
/// Sixteen hex digits that nobody can guess.
std::string unguessable_name();

/// A fresh key pair, for receiving one message over a channel that others may read.
class SealKeys {
 public:
  SealKeys();

  std::string public_hex() const { return encode_hex(public_); }
  Bytes unseal(ByteView sealed) const;

 private:
  std::array<std::uint8_t, 32> public_{};
  std::array<std::uint8_t, 32> secret_{};
};

/// Nothing if that is no public key.
std::optional<Bytes> seal(ByteView message, std::string_view public_hex);

}  // namespace faro
