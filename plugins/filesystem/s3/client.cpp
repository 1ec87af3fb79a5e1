#include "client.h"

#include <aws/auth/credentials.h>
#include <aws/cal/hash.h>
#include <aws/common/encoding.h>
#include <aws/common/uri.h>
#include <aws/http/connection.h>
#include <aws/http/request_response.h>
#include <aws/io/channel_bootstrap.h>
#include <aws/io/event_loop.h>
#include <aws/io/host_resolver.h>
#include <aws/io/stream.h>
#include <aws/io/tls_channel_handler.h>
#include <aws/s3/s3_client.h>
#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "aws.h"
#include "faro/base/text.h"

namespace faro::s3 {
namespace {

std::string target_of(const Options& options, const Call& call) {
  const auto encoded = [](const std::string& text, auto encode) {
    const aws_byte_cursor cursor = cursor_of(text);
    return filled(3 * text.size() + 1, [&](aws_byte_buf* out) { return encode(out, &cursor); });
  };
  std::string path = options.path_style ? "/" + options.bucket : "";
  if (path.empty() || !call.key.empty()) path += "/" + call.key;
  std::string target = encoded(path, aws_byte_buf_append_encoding_uri_path);
  for (const auto& pair : call.query) {
    target += fmt::format("{}{}={}", &pair == call.query.data() ? '?' : '&', pair.first,
                          encoded(pair.second, aws_byte_buf_append_encoding_uri_param));
  }
  return target;
}

void note_fault(int code, Reply& reply) {
  const std::string_view name = aws_error_name(code);
  reply.cause = aws_error_str(code);
  reply.fault = Reply::Fault::broken;
  if (name.starts_with("AWS_AUTH_")) {
    reply.fault = Reply::Fault::lasting;
    reply.cause =
        "there are no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
  } else if (code == AWS_ERROR_HTTP_CHANNEL_THROUGHPUT_FAILURE) {
    reply.fault = Reply::Fault::unreachable;
    reply.cause = "it is silent";
  } else if (name.starts_with("AWS_IO_") && code != AWS_IO_SOCKET_CLOSED &&
             code != AWS_IO_BROKEN_PIPE && code != AWS_IO_SOCKET_NOT_CONNECTED) {
    reply.fault = Reply::Fault::unreachable;
  }
}

/// What the client's threads fill in. It lives until they have let go of it.
struct Transfer {
  std::shared_ptr<const std::string> body;
  Reply reply;
  std::promise<Reply> done;

  void take_headers(const aws_http_headers* headers) {
    for (std::size_t i = 0; headers != nullptr && i < aws_http_headers_count(headers); ++i) {
      aws_http_header header{};
      aws_http_headers_get_index(headers, i, &header);
      reply.headers[to_lower(text_of(header.name))] = text_of(header.value);
    }
  }

  // No exception may pass through the client.
  template <class Step>
  static int attempt(void* self, const Step& step) noexcept {
    try {
      step(*static_cast<Transfer*>(self));
      return AWS_OP_SUCCESS;
    } catch (const std::exception&) {
      return aws_raise_error(AWS_ERROR_OOM);
    }
  }

  static int on_headers(aws_s3_meta_request*, const aws_http_headers* headers, int status,
                        void* self) {
    return attempt(self, [&](Transfer& transfer) {
      transfer.reply.status = status;
      transfer.take_headers(headers);
    });
  }

  static int on_body(aws_s3_meta_request*, const aws_byte_cursor* body, std::uint64_t, void* self) {
    return attempt(self, [&](Transfer& transfer) { transfer.reply.body += text_of(*body); });
  }

  static void on_finish(aws_s3_meta_request*, const aws_s3_meta_request_result* result,
                        void* self) {
    attempt(self, [&](Transfer& transfer) {
      transfer.finish(*result);
      transfer.done.set_value(std::move(transfer.reply));
    });
  }

  static void on_shutdown(void* self) { delete static_cast<Transfer*>(self); }

  void finish(const aws_s3_meta_request_result& result) {
    if (result.error_code == AWS_ERROR_SUCCESS) return;
    reply.status = result.response_status;
    take_headers(result.error_response_headers);
    if (result.error_response_body != nullptr)
      reply.body = text_of(aws_byte_cursor_from_buf(result.error_response_body));
    if (reply.status >= 300) return;
    // S3 may report an error in the body of a reply whose status is 200.
    if (result.error_code == AWS_ERROR_S3_NON_RECOVERABLE_ASYNC_ERROR) {
      reply.status = 400;
    } else if (result.error_code == AWS_ERROR_S3_SLOW_DOWN) {
      reply.status = 503;
    } else if (result.error_code == AWS_ERROR_S3_INTERNAL_ERROR) {
      reply.status = 500;
    } else {
      note_fault(result.error_code, reply);
    }
  }
};

class MetaRequest final : public Exchange {
 public:
  MetaRequest(aws_s3_client* client, aws_s3_meta_request_options options,
              std::shared_ptr<const std::string> body) {
    auto transfer = std::make_unique<Transfer>(std::move(body));
    reply_ = transfer->done.get_future();
    options.user_data = transfer.get();
    options.headers_callback = Transfer::on_headers;
    options.body_callback = Transfer::on_body;
    options.finish_callback = Transfer::on_finish;
    options.shutdown_callback = Transfer::on_shutdown;
    request_.reset(made(aws_s3_client_make_meta_request(client, &options)));
    static_cast<void>(transfer.release());
  }
  MetaRequest(const MetaRequest&) = delete;
  MetaRequest& operator=(const MetaRequest&) = delete;
  ~MetaRequest() override {
    if (request_) aws_s3_meta_request_cancel(request_.get());
  }

  Reply await() override {
    request_.reset();
    return reply_.get();
  }

 private:
  std::future<Reply> reply_;
  Owned<aws_s3_meta_request, aws_s3_meta_request_release> request_;
};

aws_credentials_provider* make_credentials(const Options& options, aws_client_bootstrap* sockets) {
  aws_allocator* allocator = aws_default_allocator();
  if (options.anonymous) return aws_credentials_provider_new_anonymous(allocator, nullptr);
  if (options.access_key.empty()) {
    const aws_credentials_provider_chain_default_options chain{.bootstrap = sockets};
    return aws_credentials_provider_new_chain_default(allocator, &chain);
  }
  const aws_credentials_provider_static_options keys{
      .access_key_id = cursor_of(options.access_key),
      .secret_access_key = cursor_of(options.secret_key),
      .session_token = cursor_of(options.session_token)};
  return aws_credentials_provider_new_static(allocator, &keys);
}

// The library's own strategy without retries refuses the first try too.
aws_retry_strategy* make_no_retries(aws_event_loop_group* loops) {
  const aws_exponential_backoff_retry_options options{.el_group = loops};
  aws_retry_strategy* strategy =
      made(aws_retry_strategy_new_exponential_backoff(aws_default_allocator(), &options));
  static aws_retry_strategy_vtable table = [&] {
    aws_retry_strategy_vtable own = *strategy->vtable;
    own.schedule_retry = [](aws_retry_token*, aws_retry_error_type,
                            aws_retry_strategy_on_retry_ready_fn*,
                            void*) { return aws_raise_error(AWS_IO_MAX_RETRIES_EXCEEDED); };
    return own;
  }();
  strategy->vtable = &table;
  return strategy;
}

aws_tls_ctx* make_tls(const std::string& ca_bundle) {
  aws_tls_ctx_options options{};
  aws_tls_ctx_options_init_default_client(&options, aws_default_allocator());
  const Owned<aws_tls_ctx_options, aws_tls_ctx_options_clean_up> owner(&options);
  if (!ca_bundle.empty() && aws_tls_ctx_options_override_default_trust_store_from_path(
                                &options, nullptr, ca_bundle.c_str()) != AWS_OP_SUCCESS)
    throw_last_error("cannot use AWS_CA_BUNDLE, " + quote(ca_bundle));
  return aws_tls_client_ctx_new(aws_default_allocator(), &options);
}

}  // namespace

std::string Reply::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found != headers.end() ? found->second : "";
}

struct Client::Parts {
  Owned<aws_event_loop_group, aws_event_loop_group_release> loops;
  Owned<aws_host_resolver, aws_host_resolver_release> resolver;
  Owned<aws_client_bootstrap, aws_client_bootstrap_release> sockets;
  Owned<aws_credentials_provider, aws_credentials_provider_release> credentials;
  Owned<aws_tls_ctx, aws_tls_ctx_release> tls;
  Owned<aws_retry_strategy, aws_retry_strategy_release> no_retries;
  Owned<aws_s3_client, aws_s3_client_release> client;
  std::future<void> ended;  // Once the loops' threads have, which all other parts hold up.
};

Client::Client(Options options)
    : options_(std::move(options)), parts_(std::make_unique<Parts>()), region_(options_.region) {
  aws_allocator* allocator = aws_default_allocator();
  static std::once_flag started;
  std::call_once(started, aws_s3_library_init, allocator);

  Parts& parts = *parts_;
  const unsigned threads = std::clamp(std::thread::hardware_concurrency() / 4, 1U, 16U);
  auto ending = std::make_unique<std::promise<void>>();
  parts.ended = ending->get_future();
  const aws_shutdown_callback_options shutdown{
      .shutdown_callback_fn =
          [](void* promise) {
            std::unique_ptr<std::promise<void>>(static_cast<std::promise<void>*>(promise))
                ->set_value();
          },
      .shutdown_callback_user_data = ending.get()};
  const aws_event_loop_group_options loops{.loop_count = static_cast<std::uint16_t>(threads),
                                           .shutdown_options = &shutdown};
  parts.loops.reset(made(aws_event_loop_group_new(allocator, &loops)));
  static_cast<void>(ending.release());
  const aws_host_resolver_default_options names{.max_entries = 8, .el_group = parts.loops.get()};
  parts.resolver.reset(made(aws_host_resolver_new_default(allocator, &names)));
  const aws_client_bootstrap_options sockets{.event_loop_group = parts.loops.get(),
                                             .host_resolver = parts.resolver.get()};
  parts.sockets.reset(made(aws_client_bootstrap_new(allocator, &sockets)));
  parts.credentials.reset(made(make_credentials(options_, parts.sockets.get())));
  parts.no_retries.reset(make_no_retries(parts.loops.get()));

  aws_tls_connection_options tls{};
  const Owned<aws_tls_connection_options, aws_tls_connection_options_clean_up> owner(&tls);
  if (options_.uses_tls) {
    parts.tls.reset(made(make_tls(options_.ca_bundle)));
    aws_tls_connection_options_init_from_ctx(&tls, parts.tls.get());
  }
  aws_signing_config_aws signing{};
  aws_s3_init_default_signing_config(&signing, cursor_of(region_), parts.credentials.get());
  const auto silence = std::chrono::ceil<std::chrono::seconds>(options_.silence_timeout).count();
  const aws_http_connection_monitoring_options monitor{
      .minimum_throughput_bytes_per_second = 1,
      .allowable_throughput_failure_interval_seconds =
          static_cast<std::uint32_t>(std::max<std::int64_t>(silence, 2))};  // It takes no less.

  aws_s3_client_config config{};
  config.region = cursor_of(region_);
  config.client_bootstrap = parts.sockets.get();
  config.tls_mode = options_.uses_tls ? AWS_MR_TLS_ENABLED : AWS_MR_TLS_DISABLED;
  config.tls_connection_options = options_.uses_tls ? &tls : nullptr;
  config.signing_config = &signing;
  config.throughput_target_gbps = 25;  // It decides how many connections there may be.
  config.retry_strategy = parts.no_retries.get();
  config.connect_timeout_ms = static_cast<std::uint32_t>(options_.connect_timeout.count());
  config.monitoring_options = &monitor;
  parts.client.reset(made(aws_s3_client_new(allocator, &config)));
}

// The process may be about to end, and must not take the library of TLS from under its threads.
Client::~Client() {
  const std::future<void> ended = std::move(parts_->ended);
  parts_.reset();
  ended.wait_for(std::chrono::seconds(2));
}

std::string Client::authority(const std::string& region) const {
  std::string server = options_.server;
  if (server.empty())
    server = fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  return options_.path_style ? server : options_.bucket + "." + server;
}

std::string Client::origin() const {
  return (options_.uses_tls ? "https://" : "http://") + authority(region());
}

std::string Client::region() const {
  const std::lock_guard lock(mutex_);
  return region_;
}

void Client::move_to(const std::string& region) {
  const std::lock_guard lock(mutex_);
  region_ = region;
}

std::unique_ptr<Exchange> Client::send(const Call& call) {
  aws_allocator* allocator = aws_default_allocator();
  const std::string place = region();
  const Owned<aws_http_message, aws_http_message_release> message(
      made(aws_http_message_new_request(allocator)));
  check(aws_http_message_set_request_method(message.get(), cursor_of(call.method)));
  check(aws_http_message_set_request_path(message.get(), cursor_of(target_of(options_, call))));
  const auto add = [&](std::string_view name, std::string_view value) {
    check(aws_http_message_add_header(message.get(), {cursor_of(name), cursor_of(value)}));
  };
  add("Host", authority(place));
  for (const auto& [name, value] : call.headers) add(name, value);
  if (call.body) add("Content-Length", std::to_string(call.body->size()));
  if (call.body && !call.body->empty()) {
    const aws_byte_cursor bytes = cursor_of(*call.body);
    const Owned<aws_input_stream, aws_input_stream_release> stream(
        made(aws_input_stream_new_from_cursor(allocator, &bytes)));
    aws_http_message_set_body_stream(message.get(), stream.get());
  }

  aws_uri endpoint{};
  const std::string url = (options_.uses_tls ? "https://" : "http://") + authority(place);
  const aws_byte_cursor url_text = cursor_of(url);
  if (aws_uri_init_parse(&endpoint, allocator, &url_text) != AWS_OP_SUCCESS) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} is no address; check {}", quote(url), kEndpoint.key));
  }
  const Owned<aws_uri, aws_uri_clean_up> owner(&endpoint);
  aws_signing_config_aws signing{};
  aws_s3_init_default_signing_config(&signing, cursor_of(place), parts_->credentials.get());

  aws_s3_meta_request_options request{};
  // A download gets a large buffer from the client's pool. Any other reply's buffer has to grow.
  if (call.range_size > kMiB) {
    request.type = AWS_S3_META_REQUEST_TYPE_GET_OBJECT;
    request.part_size = call.range_size;
  } else {
    request.type = AWS_S3_META_REQUEST_TYPE_DEFAULT;
    request.operation_name = cursor_of(call.operation);
  }
  request.signing_config = &signing;
  request.message = message.get();
  request.endpoint = &endpoint;
  return std::make_unique<MetaRequest>(parts_->client.get(), request, call.body);
}

std::string md5_of(std::string_view body) {
  const std::string sum = filled(AWS_MD5_LEN, [&](aws_byte_buf* out) {
    const aws_byte_cursor input = cursor_of(body);
    return aws_md5_compute(aws_default_allocator(), &input, out, 0);
  });
  const aws_byte_cursor input = cursor_of(sum);
  return filled(2 * AWS_MD5_LEN, [&](aws_byte_buf* out) { return aws_base64_encode(&input, out); });
}

}  // namespace faro::s3
