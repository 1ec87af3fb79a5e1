#include "message.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <algorithm>

#include "faro/base/error.h"
#include "sasl.h"

namespace faro::cli {
namespace {

using apache::thrift::protocol::TBinaryProtocol;
using apache::thrift::protocol::TMessageType;
using apache::thrift::protocol::TType;
using apache::thrift::transport::TMemoryBuffer;

[[noreturn]] void refuse_request() {
  throw Error(ErrorCode::bad_data, "a request is no call in Thrift's binary protocol");
}

}  // namespace

Message::Message(ByteView request, const Send& send) : send_(&send) {
  // Thrift allocates what a size claims before it reads, so the claims need limits.
  constexpr std::int32_t kLongestContainer = 4096;
  const auto size = static_cast<std::int32_t>(request.size());
  if (size == 0) refuse_request();
  in_ = std::make_shared<TBinaryProtocol>(
      std::make_shared<TMemoryBuffer>(const_cast<std::uint8_t*>(request.data()), size), size,
      kLongestContainer, false, true);
  TMessageType type{};
  try {
    in_->readMessageBegin(method_, type, number_);
  } catch (const apache::thrift::TException&) {
    refuse_request();
  }
  if (type != TMessageType::T_CALL) refuse_request();
}

void Message::read_argument(const Step& read) {
  std::string name;
  TType type{};
  std::int16_t field = 0;
  try {
    in_->readFieldBegin(name, type, field);
    if (type != TType::T_STRUCT || field != 1) refuse_request();
    read(in_.get());
  } catch (const apache::thrift::TException&) {
    refuse_request();
  }
}

void Message::refuse(const Refusal& refusal) {
  send(true, [&](Protocol* out) { refusal.write(out); });
}

void Message::send(bool is_refusal, const Step& write) {
  const auto memory = std::make_shared<TMemoryBuffer>();
  TBinaryProtocol out(memory);
  out.writeI32(0);
  out.writeMessageBegin(method_, is_refusal ? TMessageType::T_EXCEPTION : TMessageType::T_REPLY,
                        number_);
  // An answer is the field 0 of a struct around it.
  if (!is_refusal) out.writeFieldBegin("success", TType::T_STRUCT, 0);
  write(&out);
  if (!is_refusal) out.writeFieldStop();
  std::uint8_t* frame = nullptr;
  std::uint32_t size = 0;
  memory->getBuffer(&frame, &size);
  store_be(frame, static_cast<std::uint32_t>(size - kFrameSizeBytes));
  (*send_)({frame, size});
}

}  // namespace faro::cli
