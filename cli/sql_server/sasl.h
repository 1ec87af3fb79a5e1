#pragma once

#include <array>
#include <span>
#include <string_view>

#include "faro/base/buffer.h"

namespace faro::cli {

// Thrift's SASL transport with the mechanism PLAIN, which its C++ library lacks.

/// The bytes to and from one client. Each call throws if the connection ends first.
class Link {
 public:
  virtual ~Link() = default;
  virtual void read(std::span<std::uint8_t> bytes) = 0;
  virtual void write(ByteView bytes) = 0;
};

/// Only its digest is kept, so a comparison takes the same time whatever it is compared with.
class Password {
 public:
  explicit Password(std::string_view text);
  bool is(std::string_view text) const;

 private:
  std::array<std::uint8_t, 32> digest_{};
};

/// Returns once the client has given the password. Otherwise it tells the client why not, and
/// throws `bad_data` with a message that has none of the client's bytes.
void accept_login(Link& link, const Password& password);

inline constexpr std::size_t kFrameSizeBytes = 4;

/// Reads the size that starts a request.
std::size_t read_frame_size(Link& link);
/// Reads the rest. It takes memory only as the bytes come.
void read_frame(Link& link, std::size_t size, Buffer& frame);

}  // namespace faro::cli
