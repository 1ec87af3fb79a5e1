#include "sasl.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <string>

#include "faro/base/error.h"

namespace faro::cli {
namespace {

enum class Step : std::uint8_t { start = 1, ok = 2, bad = 3, complete = 5 };

void send_step(Link& link, Step step, std::string_view text) {
  Buffer message;
  message.append_le(static_cast<std::uint8_t>(step));
  store_be(message.room(kFrameSizeBytes), static_cast<std::uint32_t>(text.size()));
  message.commit(kFrameSizeBytes);
  message.append(as_bytes(text));
  link.write(message.view());
}

[[noreturn]] void refuse_login(Link& link, const std::string& reason) {
  send_step(link, Step::bad, reason);
  throw Error(ErrorCode::bad_data, reason);
}

std::string receive_step(Link& link, Step expected, Step or_else) {
  constexpr std::size_t kLongestStep = 4 * kKiB;
  std::uint8_t step = 0;
  link.read({&step, 1});
  if (Step{step} != expected && Step{step} != or_else)
    refuse_login(link, "the server expects a login by SASL PLAIN, on Thrift's binary transport");
  const std::size_t size = read_frame_size(link);
  if (size > kLongestStep) refuse_login(link, "the login has more than 4 KiB");
  Buffer text;
  read_frame(link, size, text);
  return std::string(as_text(text.view()));
}

}  // namespace

Password::Password(std::string_view text) {
  if (SHA256(as_bytes(text).data(), text.size(), digest_.data()) == nullptr)
    throw Error(ErrorCode::failed, "OpenSSL has no SHA-256");
}

bool Password::is(std::string_view text) const {
  return CRYPTO_memcmp(digest_.data(), Password(text).digest_.data(), digest_.size()) == 0;
}

void accept_login(Link& link, const Password& password) {
  if (receive_step(link, Step::start, Step::start) != "PLAIN")
    refuse_login(link, "the server's only SASL mechanism is PLAIN");
  // Two names and the password, with a NUL after each name.
  const std::string fields = receive_step(link, Step::ok, Step::complete);
  if (std::ranges::count(fields, '\0') != 2 ||
      !password.is(std::string_view(fields).substr(fields.rfind('\0') + 1)))
    refuse_login(link, "the password is wrong");
  send_step(link, Step::complete, "");
}

std::size_t read_frame_size(Link& link) {
  std::array<std::uint8_t, kFrameSizeBytes> size{};
  link.read(size);
  return load_be<std::uint32_t>(size.data());
}

void read_frame(Link& link, std::size_t size, Buffer& frame) {
  frame.clear();
  while (frame.size() < size) {
    const std::size_t piece = std::min(size - frame.size(), 64 * kKiB);
    link.read({frame.room(piece), piece});
    frame.commit(piece);
  }
}

}  // namespace faro::cli
