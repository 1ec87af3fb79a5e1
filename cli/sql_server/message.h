#pragma once

#include <thrift/TApplicationException.h>

#include <functional>
#include <memory>
#include <string>

#include "faro/base/bytes.h"

namespace faro::cli {

using Protocol = apache::thrift::protocol::TProtocol;

/// A call in Thrift's binary protocol, whose one argument and whose answer are structs.
class Message {
 public:
  using Send = std::function<void(ByteView frame)>;
  using Refusal = apache::thrift::TApplicationException;

  /// The bytes and `send` outlive it. This and `argument` throw `bad_data` for what is no such
  /// call.
  Message(ByteView request, const Send& send);

  const std::string& method() const { return method_; }

  template <class Request>
  Request argument() {
    Request request;
    read_argument([&](Protocol* in) { request.read(in); });
    return request;
  }

  /// Each of these sends the answer, after its size.
  template <class Response>
  void reply(const Response& response) {
    send(false, [&](Protocol* out) { response.write(out); });
  }
  void refuse(const Refusal& refusal);

 private:
  using Step = std::function<void(Protocol*)>;

  void read_argument(const Step& read);
  void send(bool is_refusal, const Step& write);

  const Send* send_;
  std::shared_ptr<Protocol> in_;
  std::string method_;
  std::int32_t number_ = 0;
};

}  // namespace faro::cli
