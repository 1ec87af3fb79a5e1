#include "settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "faro/base/text.h"

namespace faro::s3 {
namespace {

bool has_only(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           others.find(c) != std::string_view::npos;
  });
}

Conf conf_of(const kit::Connection& connection) {
  Conf conf;
  const auto set = [&](std::string name, const std::string& value, const std::string& source) {
    // Hadoop still reads these older names.
    if (name == "server-side-encryption-algorithm") name = "encryption.algorithm";
    if (name == "server-side-encryption.key") name = "encryption.key";
    conf.set(kS3aPrefix + name, value, source);
  };
  for (const auto& [name, value] : connection.options) set(name, value, "the settings");
  const std::string own = "bucket." + connection.authority + ".";
  // A token belongs to one key.
  if (conf.find(kS3aPrefix + own + "access.key") != nullptr) conf.set(kSessionToken.key, "");
  for (const auto& [name, value] : connection.options) {
    if (name.starts_with(own)) set(name.substr(own.size()), value, kS3aPrefix + name);
  }

  const auto take = [&](const Setting& setting, const char* variable) {
    const char* value = secure_getenv(variable);
    if (value == nullptr || *value == '\0' || !conf.text(setting).empty()) return false;
    conf.set(setting.key, value, variable);
    return true;
  };
  if (take(kAccessKey, "AWS_ACCESS_KEY_ID")) {
    take(kSecretKey, "AWS_SECRET_ACCESS_KEY");
    take(kSessionToken, "AWS_SESSION_TOKEN");
  }
  take(kEndpoint, "AWS_ENDPOINT_URL_S3");
  take(kEndpoint, "AWS_ENDPOINT_URL");
  take(kRegion, "AWS_REGION");
  take(kRegion, "AWS_DEFAULT_REGION");
  return conf;
}

void read_endpoint(const Conf& conf, Options& options) {
  const std::string text = to_lower(conf.text(kEndpoint));
  std::string_view server = text;
  options.uses_tls =
      text.starts_with("https://") || (!text.starts_with("http://") && conf.flag(kUsesTls));
  if (text.starts_with("http://") || text.starts_with("https://"))
    server.remove_prefix(text.find('/') + 2);
  if (server.ends_with('/')) server.remove_suffix(1);
  if (!text.empty() && !has_only(server, ".-_:[]")) {
    Setting shown = kEndpoint;
    shown.secret = text.find('@') != std::string::npos;
    conf.reject(shown, "[http[s]://]HOST[:PORT], without a path");
  }
  // Amazon's global name would only send most buckets on to that of their region.
  options.server = server == "s3.amazonaws.com" ? "" : server;

  // A bucket's name cannot go before an address, and a certificate covers only one more label.
  const std::string_view host = server.substr(0, server.find(':'));
  const bool is_address = host == "localhost" || host.starts_with('[') ||
                          (!host.empty() && host.find_first_not_of("0123456789.") == host.npos);
  options.path_style = conf.flag(kPathStyle) || is_address ||
                       options.bucket != to_lower(options.bucket) ||
                       !has_only(options.bucket, options.uses_tls ? "-" : "-.");

  options.region = conf.text(kRegion).empty() ? "us-east-1" : conf.text(kRegion);
  if (!is_region(options.region)) conf.reject(kRegion, "a region, such as eu-west-1");
  if (const char* bundle = secure_getenv("AWS_CA_BUNDLE")) options.ca_bundle = bundle;
}

// The client's own search covers what these classes of Hadoop's and Amazon's do.
bool is_usual_provider(std::string_view name) {
  constexpr std::array<std::string_view, 10> kStarts{
      "SimpleAWS",       "TemporaryAWS", "Default",   "EnvironmentVariable", "IAMInstance",
      "InstanceProfile", "Profile",      "Container", "EC2Container",        "WebIdentityToken"};
  return std::ranges::any_of(kStarts, [&](std::string_view one) { return name.starts_with(one); });
}

void read_credentials(const Conf& conf, Options& options) {
  options.access_key = conf.text(kAccessKey);
  options.secret_key = conf.text(kSecretKey);
  options.session_token = conf.text(kSessionToken);
  if (options.access_key.empty() != options.secret_key.empty()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("only one of {} and {}, or of AWS_ACCESS_KEY_ID and "
                            "AWS_SECRET_ACCESS_KEY, is set; set both",
                            kAccessKey.key, kSecretKey.key));
  }
  const std::vector<std::string> providers = conf.list(kProviders);
  for (const std::string& provider : providers) {
    const std::string name = provider.substr(provider.rfind('.') + 1);
    if (name.starts_with("Anonymous")) {
      options.anonymous = &provider == providers.data() || options.access_key.empty();
    } else if (!is_usual_provider(name)) {
      conf.reject(kProviders, "unset, since faro cannot run a JVM's class; give keys or a profile");
    }
  }
}

void read_encryption(const Conf& conf, Options& options) {
  const std::string algorithm = to_lower(conf.text(kEncryption));
  if (algorithm.empty()) return;
  if (algorithm != "aes256" && algorithm != "sse-kms")
    conf.reject(kEncryption, "AES256 or SSE-KMS, since faro has no other");
  const bool uses_kms = algorithm == "sse-kms";
  options.creation_headers = {{"x-amz-server-side-encryption", uses_kms ? "aws:kms" : "AES256"}};
  if (const std::string key = conf.text(kEncryptionKey); uses_kms && !key.empty())
    options.creation_headers.emplace_back("x-amz-server-side-encryption-aws-kms-key-id", key);
}

}  // namespace

bool is_region(std::string_view text) { return has_only(text, "-_"); }

Options::Options(const kit::Connection& connection) : bucket(connection.authority) {
  if (!has_only(bucket, ".-_")) {
    throw Error(ErrorCode::invalid_argument,
                quote(bucket) + " is no name of a bucket; write s3://BUCKET/PATH");
  }
  const Conf conf = conf_of(connection);
  read_endpoint(conf, *this);
  read_credentials(conf, *this);
  read_encryption(conf, *this);
  connect_timeout = std::chrono::milliseconds(conf.number(kConnectTimeout));
  silence_timeout = std::chrono::milliseconds(conf.number(kSilenceTimeout));
  retry_limit = conf.number(kRetryLimit);
  retry_interval = std::chrono::milliseconds(conf.number(kRetryInterval));
  part_size = static_cast<std::size_t>(conf.number(kPartSize));
  block_size = static_cast<std::uint64_t>(conf.number(kBlockSize));
  read_ahead = static_cast<std::uint64_t>(connection.settings.number(kReadAhead));
}

}  // namespace faro::s3
