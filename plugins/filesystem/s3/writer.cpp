#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/detail/hex.h"
#include "objects.h"

namespace faro::s3 {
namespace {

constexpr std::size_t kPartsUnderWay = 2;
constexpr std::size_t kMostParts = 10'000;
constexpr std::size_t kLargestPart = 4 * kGiB;
// By it, a retry finds out that the first try has completed the upload.
constexpr const char* kMarkHeader = "x-amz-meta-faro-upload";

class ObjectWriter final : public kit::FileWriter {
 public:
  ObjectWriter(Client& client, std::string key, bool staged)
      : client_(&client), key_(std::move(key)), staged_(staged) {}
  ObjectWriter(const ObjectWriter&) = delete;
  ObjectWriter& operator=(const ObjectWriter&) = delete;

  ~ObjectWriter() override {
    under_way_.clear();
    try {
      if (!upload_.empty()) Request(*client_, abort_call(key_, upload_)).answer();
    } catch (const std::exception&) {
      // The driver discards what is left.
    }
  }

  void write(ByteView bytes) override {
    while (!bytes.empty()) {
      if (part_.size() == part_size()) send_part();
      const std::size_t size = std::min(bytes.size(), part_size() - part_.size());
      if (part_.size() + size > kMiB) part_.reserve(part_size());
      part_ += as_text(bytes.first(size));
      bytes = bytes.subspan(size);
    }
  }

  std::string finish() override {
    if (upload_.empty() && !staged_) {
      send({"PUT", "PutObject", key_, {}, client_->options().creation_headers}).success();
      return {};
    }
    send_part();
    while (!under_way_.empty()) await_part();
    Buffer receipt;
    append_sized(receipt, upload_);
    append_sized(receipt, mark_);
    for (const std::string& etag : etags_) append_sized(receipt, etag);
    if (!staged_) complete_upload(*client_, key_, as_text(receipt.view()));
    upload_.clear();
    return staged_ ? std::string(as_text(receipt.view())) : "";
  }

 private:
  // Parts grow, since an upload can have only so many.
  std::size_t part_size() const {
    return std::min(client_->options().part_size << (parts_ / 1000), kLargestPart);
  }

  // It takes the buffered bytes as its body.
  Request send(Call call) {
    call.headers.emplace_back("Content-MD5", md5_of(part_));
    call.body = std::make_shared<const std::string>(std::exchange(part_, {}));
    return {*client_, std::move(call),
            [](const Reply& reply) { return !reply.header("etag").empty(); }};
  }

  void start_upload() {
    mark_ = random_hex(24);
    Call call{"POST",
              "CreateMultipartUpload",
              key_,
              {{"uploads", ""}},
              client_->options().creation_headers,
              std::make_shared<const std::string>()};
    call.headers.emplace_back(kMarkHeader, mark_);
    const auto id_in = [](const Document& reply) { return field(reply.fields, "UploadId"); };
    upload_ = id_in(ask(*client_, std::move(call), "InitiateMultipartUploadResult",
                        [&](const Document& reply) { return !id_in(reply).empty(); }));
  }

  void send_part() {
    if (upload_.empty()) start_upload();
    if (parts_ == kMostParts) throw Error(ErrorCode::unsupported, "it is too large for S3");
    if (under_way_.size() == kPartsUnderWay) await_part();
    const Pairs query{{"partNumber", std::to_string(++parts_)}, {"uploadId", upload_}};
    under_way_.push_back(send({"PUT", "UploadPart", key_, query}));
  }

  void await_part() {
    etags_.push_back(under_way_.front().success().header("etag"));
    under_way_.pop_front();
  }

  Client* client_;
  std::string key_;
  bool staged_;
  std::string upload_;  // Its id, while it is this writer's to abort.
  std::string mark_;
  std::string part_;
  std::size_t parts_ = 0;
  std::deque<Request> under_way_;
  std::vector<std::string> etags_;
};

}  // namespace

std::unique_ptr<kit::FileWriter> write_object(Client& client, std::string key, bool staged) {
  return std::make_unique<ObjectWriter>(client, std::move(key), staged);
}

void complete_upload(Client& client, const std::string& key, std::string_view receipt) {
  ByteCursor in(as_bytes(receipt), "the receipt of an upload is cut short");
  const std::string upload(in.sized());
  const std::string mark(in.sized());
  std::string body = R"(<CompleteMultipartUpload xmlns="http://s3.amazonaws.com/doc/2006-03-01/">)";
  for (int part = 1; !in.empty(); ++part) {
    body += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", part,
                        escape_xml(in.sized()));
  }
  body += "</CompleteMultipartUpload>";
  const Call call{"POST",
                  "CompleteMultipartUpload",
                  key,
                  {{"uploadId", upload}},
                  {{"Content-Type", "application/xml"}},
                  std::make_shared<const std::string>(std::move(body))};
  const Reply reply =
      Request(client, call, [](const Reply& one) {
        return parse_document(one.body, "CompleteMultipartUploadResult").has_value();
      }).answer();
  if (!reply.succeeded() && head(client, key).header(kMarkHeader) != mark) refuse(client, reply);
}

Call abort_call(const std::string& key, const std::string& upload) {
  return {"DELETE", "AbortMultipartUpload", key, {{"uploadId", upload}}};
}

}  // namespace faro::s3
