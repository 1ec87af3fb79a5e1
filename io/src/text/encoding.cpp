#include "faro/io/encoding.h"

#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>
#include <utility>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/io/compressed_files.h"

namespace faro {
namespace {

constexpr std::string_view kBom = "\xef\xbb\xbf";
// What a byte order mark becomes if it is read in the other order.
constexpr std::string_view kSwappedBom = "\xef\xbf\xbe";

[[noreturn]] void refuse(const std::string& path, const std::string& fault,
                         std::string_view encoding) {
  throw Error(ErrorCode::bad_data,
              fmt::format("{} {}; set {} to {}, or to bytes to take it as it is",
                          quote_if_needed(path), fault, kInputEncoding.key, encoding));
}

[[noreturn]] void refuse_at(const std::string& path, std::string_view name, std::uint64_t offset) {
  refuse(path, fmt::format("is not {} at byte {}", name, offset), "its encoding if it is text");
}

std::string squeezed(std::string_view name) {
  std::string letters = to_lower(name);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return letters;
}

/// Converts to UTF-8.
class Iconv {
 public:
  explicit Iconv(const std::string& from) : state_(iconv_open("UTF-8", from.c_str())) {}
  Iconv(const Iconv&) = delete;
  Iconv& operator=(const Iconv&) = delete;
  ~Iconv() {
    if (is_open()) iconv_close(state_);
  }

  bool is_open() const { return reinterpret_cast<std::intptr_t>(state_) != -1; }

  /// Takes whole characters off the front of `input`. Returns false if a bad one is next.
  bool convert(std::string_view& input, Buffer& out) {
    char* next = const_cast<char*>(input.data());
    std::size_t left = input.size();
    int error = E2BIG;
    while (left > 0 && error == E2BIG) error = step(&next, &left, out);
    input.remove_prefix(input.size() - left);
    return error != EILSEQ;
  }
  /// Some encodings hold a letter back, in case an accent follows.
  void finish(Buffer& out) { step(nullptr, nullptr, out); }

 private:
  int step(char** next, std::size_t* left, Buffer& out) {
    const std::size_t size = (left != nullptr ? 2 * *left : 0) + 64;
    char* to = reinterpret_cast<char*>(out.room(size));
    std::size_t room = size;
    const int error = iconv(state_, next, left, &to, &room) == SIZE_MAX ? errno : 0;
    out.commit(size - room);
    return error;
  }

  iconv_t state_;
};

class ConvertedSource final : public ByteSource {
 public:
  ConvertedSource(ByteSource& source, std::string name, std::string path)
      : source_(&source), name_(std::move(name)), path_(std::move(path)), converter_(name_) {
    if (!converter_.is_open()) throw_errno("convert", path_);
  }

  bool read(Buffer& out) override {
    // A byte may become several.
    constexpr std::size_t kPiece = kTextStep / 4;
    if (finished_) return false;
    while (!ended_ && raw_.size() <= kPiece) ended_ = !source_->read(raw_);
    const std::string_view piece = as_text(raw_.view()).substr(0, kPiece);
    finished_ = piece.size() == raw_.size();

    const std::size_t before = out.size();
    std::string_view rest = piece;
    const bool good = converter_.convert(rest, out);
    if (offset_ == 0 && !piece.empty()) check_mark(piece, as_text(out.view()).substr(before));
    offset_ += piece.size() - rest.size();
    if (!good || (finished_ && !rest.empty())) refuse_at(path_, name_, offset_);
    raw_.drop_front(piece.size() - rest.size());
    if (finished_) converter_.finish(out);
    return true;
  }

 private:
  void check_mark(std::string_view raw, std::string_view text) const {
    if (raw.starts_with(kBom))
      refuse(path_, fmt::format("is not {}: it has the byte order mark of UTF-8", name_), "UTF-8");
    if (text.starts_with(kSwappedBom))
      refuse(path_, fmt::format("is not {}: its byte order mark says so", name_),
             "the other order");
    // Without a mark, iconv would guess one order and a JVM the other.
    const std::string letters = squeezed(name_);
    if (letters == "utf32" && raw.starts_with(std::string_view("\0\0", 2))) raw.remove_prefix(2);
    const bool marked = raw.starts_with("\xff\xfe") || raw.starts_with("\xfe\xff");
    if (!marked && (letters == "utf16" || letters == "utf32"))
      refuse(path_, "has no byte order mark", fmt::format("{0}LE or {0}BE", name_));
  }

  ByteSource* source_;
  std::string name_;
  std::string path_;
  Iconv converter_;
  Buffer raw_;
  std::uint64_t offset_ = 0;
  bool ended_ = false;
  bool finished_ = false;
};

}  // namespace

Encoding::Encoding(const Conf& conf) : name_(trim(conf.text(kInputEncoding))) {
  const std::string letters = squeezed(name_);
  if (letters == "bytes") kind_ = Kind::bytes;
  if (letters == "utf8") {
    kind_ = Kind::utf8;
    name_ = "UTF-8";
  }
  if (!converts()) return;
  if (!Iconv(name_).is_open()) name_ = letters;  // Such as latin-1.
  // To iconv, no name means the locale's, and //IGNORE to drop bad bytes.
  if (letters.empty() || letters.find('/') != std::string::npos || !Iconv(name_).is_open())
    conf.reject(kInputEncoding, "bytes, or a name that `iconv -l` lists, such as UTF-8 or latin1");
}

std::unique_ptr<ByteSource> Encoding::converted(ByteSource& source, const std::string& path) const {
  return std::make_unique<ConvertedSource>(source, name_, path);
}

bool is_text(std::string_view text) {
  return text.find('\0') == std::string_view::npos && is_utf8(text);
}

void check_text(std::string_view text, const std::string& path, std::uint64_t offset) {
  const std::size_t nul = text.find('\0');
  text = text.substr(0, nul);
  if (!is_utf8(text)) refuse_at(path, "UTF-8", offset + utf8_prefix(text));
  if (nul == std::string_view::npos) return;
  refuse(path, fmt::format("has a NUL at byte {}, as UTF-16 and binary files do", offset + nul),
         "its encoding if it is text");
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

}  // namespace faro
