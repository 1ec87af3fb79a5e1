// Reads an object of `scripts/with-cluster s3`, and prints its bytes and the seconds that this
// took.
//
// Usage: s3_read faro|client BUCKET KEY

#include <aws/auth/credentials.h>
#include <aws/common/uri.h>
#include <aws/http/request_response.h>
#include <aws/io/channel_bootstrap.h>
#include <aws/io/event_loop.h>
#include <aws/io/host_resolver.h>
#include <aws/s3/s3_client.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>

#include "faro/io/compressed_files.h"
#include "faro/io/file_systems.h"
#include "faro/io/stores.h"

namespace {

// In the steps in which text is read.
std::uint64_t read_with_faro(const std::string& url) {
  const faro::FileSystems systems({});
  const auto file = systems.of(systems.resolve(url)).open(url);
  faro::will_read(*file, {0, file->status().size});
  faro::Bytes step(faro::kTextStep);
  std::uint64_t bytes = 0;
  while (const std::size_t size = file->read_at(bytes, step)) bytes += size;
  return bytes;
}

struct Download {
  std::uint64_t bytes = 0;
  std::promise<void> done;
};

// The client's own download, with its defaults. It drops the bytes without a copy, and nothing is
// freed, since the process ends.
std::uint64_t read_with_client(const char* origin, const std::string& path) {
  aws_allocator* allocator = aws_default_allocator();
  aws_s3_library_init(allocator);
  const aws_event_loop_group_options loops{};
  const aws_host_resolver_default_options names{
      .max_entries = 8, .el_group = aws_event_loop_group_new(allocator, &loops)};
  const aws_client_bootstrap_options sockets{
      .event_loop_group = names.el_group,
      .host_resolver = aws_host_resolver_new_default(allocator, &names)};
  const aws_credentials_provider_environment_options variables{};
  aws_s3_client_config config{};
  config.region = aws_byte_cursor_from_c_str("us-east-1");
  aws_signing_config_aws signing{};
  aws_s3_init_default_signing_config(
      &signing, config.region, aws_credentials_provider_new_environment(allocator, &variables));
  config.client_bootstrap = aws_client_bootstrap_new(allocator, &sockets);
  config.tls_mode = AWS_MR_TLS_DISABLED;
  config.signing_config = &signing;

  aws_uri endpoint{};
  const aws_byte_cursor text = aws_byte_cursor_from_c_str(origin);
  aws_uri_init_parse(&endpoint, allocator, &text);
  static Download download;
  aws_s3_meta_request_options request{};
  request.type = AWS_S3_META_REQUEST_TYPE_GET_OBJECT;
  request.endpoint = &endpoint;
  request.message = aws_http_message_new_request(allocator);
  aws_http_message_set_request_method(request.message, aws_http_method_get);
  aws_http_message_set_request_path(request.message, aws_byte_cursor_from_c_str(path.c_str()));
  request.body_callback = [](aws_s3_meta_request*, const aws_byte_cursor* body, std::uint64_t,
                             void*) {
    download.bytes += body->len;
    return 0;
  };
  request.finish_callback = [](aws_s3_meta_request*, const aws_s3_meta_request_result*, void*) {
    download.done.set_value();
  };
  if (aws_s3_client_make_meta_request(aws_s3_client_new(allocator, &config), &request) != nullptr)
    download.done.get_future().wait();
  return download.bytes;
}

}  // namespace

int main(int argc, char** argv) {
  const char* origin = secure_getenv("AWS_ENDPOINT_URL");
  if (argc != 4 || origin == nullptr) {
    std::fputs("usage: scripts/with-cluster s3 s3_read faro|client BUCKET KEY\n", stderr);
    return 2;
  }
  const std::string path = std::string("/") + argv[2] + "/" + argv[3];
  const auto start = std::chrono::steady_clock::now();
  const std::uint64_t bytes = std::string_view(argv[1]) == "faro" ? read_with_faro("s3:/" + path)
                                                                  : read_with_client(origin, path);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%llu %f\n", static_cast<unsigned long long>(bytes), taken.count());
  std::fflush(stdout);
  std::_Exit(0);
}
