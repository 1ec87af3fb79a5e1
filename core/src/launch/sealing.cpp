#include "launch/sealing.h"

#include <sodium.h>

#include "faro/base/error.h"

namespace faro {
namespace {

void start_sodium() {
  if (sodium_init() < 0) throw Error(ErrorCode::failed, "cannot start libsodium");
}

}  // namespace

std::string encode_hex(ByteView bytes) {
  std::string text(2 * bytes.size(), '\0');
  sodium_bin2hex(text.data(), text.size() + 1, bytes.data(), bytes.size());
  return text;
}

std::optional<Bytes> decode_hex(std::string_view text) {
  Bytes bytes(text.size() / 2);
  if (!text.empty() &&
      (bytes.empty() || sodium_hex2bin(bytes.data(), bytes.size(), text.data(), text.size(),
                                       nullptr, nullptr, nullptr) != 0))
    return std::nullopt;
  return bytes;
}

std::string unguessable_name() {
  start_sodium();
  std::array<std::uint8_t, 8> bytes{};
  randombytes_buf(bytes.data(), bytes.size());
  return encode_hex(bytes);
}

SealKeys::SealKeys() {
  static_assert(sizeof public_ == crypto_box_PUBLICKEYBYTES);
  static_assert(sizeof secret_ == crypto_box_SECRETKEYBYTES);
  start_sodium();
  crypto_box_keypair(public_.data(), secret_.data());
}

Bytes SealKeys::unseal(ByteView sealed) const {
  Bytes message(sealed.size());
  if (sealed.size() < crypto_box_SEALBYTES ||
      crypto_box_seal_open(message.data(), sealed.data(), sealed.size(), public_.data(),
                           secret_.data()) != 0) {
    throw Error(ErrorCode::bad_data, "the driver's first message was changed on its way");
  }
  message.resize(sealed.size() - crypto_box_SEALBYTES);
  return message;
}

std::optional<Bytes> seal(ByteView message, std::string_view public_hex) {
  start_sodium();
  const std::optional<Bytes> key = decode_hex(public_hex);
  Bytes sealed(message.size() + crypto_box_SEALBYTES);
  if (!key || key->size() != crypto_box_PUBLICKEYBYTES ||
      crypto_box_seal(sealed.data(), message.data(), message.size(), key->data()) != 0) {
    return std::nullopt;
  }
  return sealed;
}

}  // namespace faro
