#pragma once

#include <functional>
#include <optional>

#include "client.h"
#include "xml.h"

namespace faro::s3 {

/// A call that is under way from its construction on. Waiting for it sends it again, with growing
/// pauses, for as long as its failure may pass.
class Request {
 public:
  /// Says whether a reply that claims success has all that it must have.
  using IsWhole = std::function<bool(const Reply&)>;

  Request(Client& client, Call call, IsWhole is_whole = {});

  /// The server's last word, which may be a refusal. Throws if there is none. Call one of these
  /// two, once.
  Reply answer();
  /// Throws for a refusal too.
  Reply success();

 private:
  bool follows_region(const Reply& reply);
  void pause(std::int64_t retries) const;

  Client* client_;
  Call call_;
  IsWhole is_whole_;
  std::string region_;  // That the exchange was signed for.
  std::unique_ptr<Exchange> exchange_;
};

/// Throws the error for a reply that did not succeed.
[[noreturn]] void refuse(const Client& client, const Reply& reply);
/// Such as "NoSuchKey", or empty.
std::string error_code(const Reply& reply);

/// The reply to a call, if `is_whole` holds of it.
Document ask(Client& client, Call call, std::string_view root,
             const std::function<bool(const Document&)>& is_whole);

std::optional<std::uint64_t> number_in(std::string_view text);
/// What stands for an ETag in a file's status.
std::uint64_t revision_of(std::string_view etag);

/// The reply to a HEAD. If it succeeded, it has a length and an ETag.
Reply head(Client& client, const std::string& key);
kit::PathStatus file_status(const Client& client, std::uint64_t size, std::string_view etag);

}  // namespace faro::s3
