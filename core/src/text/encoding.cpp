#include "text/encoding.h"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <optional>
#include <utility>

#include "faro/base/text.h"

namespace faro {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kBom = "\xef\xbb\xbf";

struct Signature {
  std::string_view encoding;
  std::string_view bytes;
};

// A UTF-32 mark may start like one of UTF-16, and so comes first.
constexpr auto kMarks = std::to_array<Signature>({{"UTF-8", kBom},
                                                  {"UTF-32", "\xff\xfe\0\0"sv},
                                                  {"UTF-32", "\0\0\xfe\xff"sv},
                                                  {"UTF-16", "\xff\xfe"},
                                                  {"UTF-16", "\xfe\xff"}});
// Where ASCII has its zeros in wide encodings. It would pass for UTF-8.
constexpr auto kZeros = std::to_array<Signature>(
    {{"UTF-16LE", "x0x0"}, {"UTF-16BE", "0x0x"}, {"UTF-32LE", "x000"}, {"UTF-32BE", "000x"}});

[[noreturn]] void refuse(const std::string& path, const std::string& fault,
                         std::string_view encoding) {
  throw Error(ErrorCode::bad_data,
              fmt::format("{} {}; set {} to {}, or to bytes to take it as it is",
                          quote_if_needed(path), fault, kInputEncoding.key, encoding));
}

[[noreturn]] void refuse_at(const std::string& path, std::string_view name, std::uint64_t offset) {
  refuse(path, fmt::format("is not {} at byte {}", name, offset), "its encoding");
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

std::optional<std::string> decoded(std::string_view bytes, const std::string& encoding) {
  Iconv converter(encoding);
  Buffer text;
  if (!converter.is_open() || !converter.convert(bytes, text) || !bytes.empty()) return {};
  return std::string(as_text(text.view()));
}

class ConvertedSource final : public ByteSource {
 public:
  ConvertedSource(ByteSource& source, std::string name, std::string path)
      : source_(&source), name_(std::move(name)), path_(std::move(path)), converter_(name_) {
    if (!converter_.is_open()) throw_errno("convert", path_);
  }

  bool read(Buffer& out) override {
    if (ended_) return false;
    ended_ = !source_->read(raw_);
    std::string_view rest = as_text(raw_.view());
    const bool good = converter_.convert(rest, out);
    offset_ += raw_.size() - rest.size();
    if (!good || (ended_ && !rest.empty())) refuse_at(path_, name_, offset_);
    raw_.drop_front(raw_.size() - rest.size());
    if (ended_) converter_.finish(out);
    return true;
  }

 private:
  ByteSource* source_;
  std::string name_;
  std::string path_;
  Iconv converter_;
  Buffer raw_;
  std::uint64_t offset_ = 0;
  bool ended_ = false;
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

void Encoding::check_head(std::string_view head, const std::string& path) const {
  if (kind_ == Kind::bytes || head.empty()) return;
  for (const Signature& mark : kMarks) {
    if (!head.starts_with(mark.bytes)) continue;
    const std::optional<std::string> text = decoded(mark.bytes, name_);
    if (text && without_bom(*text).empty()) return;
    refuse(path, fmt::format("is not {}: it has the byte order mark of {}", name_, mark.encoding),
           mark.encoding);
  }
  // Without a mark, iconv would guess one order and a JVM the other.
  if (const std::string letters = squeezed(name_); letters == "utf16" || letters == "utf32")
    refuse(path, "has no byte order mark", fmt::format("{0}LE or {0}BE", name_));

  head = head.substr(0, 4);
  std::string zeros;
  for (const char byte : head) zeros += byte == 0 ? '0' : 'x';
  for (const Signature& wide : kZeros) {
    if (zeros != wide.bytes || decoded(head, name_).value_or("").find('\0') == std::string::npos)
      continue;
    refuse(path, fmt::format("is not {}: it starts like {}", name_, wide.encoding), wide.encoding);
  }
}

std::unique_ptr<ByteSource> Encoding::converted(ByteSource& source, const std::string& path) const {
  return std::make_unique<ConvertedSource>(source, name_, path);
}

void check_utf8(std::string_view text, const std::string& path, std::uint64_t offset) {
  if (!is_utf8(text)) refuse_at(path, "UTF-8", offset + utf8_prefix(text));
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

}  // namespace faro
