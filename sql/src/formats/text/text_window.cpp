#include "formats/text/text_window.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/text_options.h"

namespace faro::sql {

std::uint64_t TextFile::line_start(std::uint64_t offset) const {
  if (offset == 0) return 0;
  TextWindow window(*this, offset - 1);
  window.take_line();
  return window.offset();
}

std::string TextFile::place(std::uint64_t offset) const {
  std::uint64_t line = 1;
  char last = 0;
  for (TextWindow window(*this, 0); window.offset() < offset && !window.at_end();) {
    const std::string_view text = window.rest().substr(0, offset - window.offset());
    for (const char c : text) {
      if (c == '\r' || (c == '\n' && last != '\r')) ++line;
      last = c;
    }
    window.consume(text.size());
  }
  return fmt::format("{}, line {}", quote_if_needed(file.path), line);
}

TextWindow::TextWindow(const TextFile& text, std::uint64_t start)
    : text_(text),
      listed_(text.context.file_systems.of(text.file.path), text.file.path, text.file.version),
      encoding_(encoding_of(text.options, text.context.conf)),
      is_stream_(is_stream(text.file.path, encoding_)),
      source_(listed_, {is_stream_ ? 0 : start, listed_.size()}, encoding_,
              text.context.scope.memory, text.context.scope.cancel),
      purpose_("a record of " + quote_if_needed(text.file.path)),
      memory_(text.context.scope.memory),
      base_(is_stream_ ? 0 : start) {
  while (buffer_.size() < 3 && fill()) {
  }
  if (base_ == 0) {
    // Text in UTF-16 may well be valid UTF-8, but has a NUL in each other byte.
    if (rest().starts_with("\xff\xfe") || rest().starts_with("\xfe\xff") ||
        (rest().size() >= 4 &&
         ((rest()[1] == 0 && rest()[3] == 0) || (rest()[0] == 0 && rest()[2] == 0))))
      throw Error(ErrorCode::bad_data,
                  quote_if_needed(text.file.path) +
                      " is not UTF-8, and looks like UTF-16; set the option encoding");
    consume(rest().size() - without_bom(rest()).size());
  }
  while (offset() < start && !at_end())
    consume(std::min<std::uint64_t>(rest().size(), start - offset()));
}

bool TextWindow::fill() {
  if (ended_) return false;
  buffer_.drop_front(used_);
  base_ += std::exchange(used_, 0);
  const std::size_t before = buffer_.size();
  // A record is held once more without its escapes.
  const std::size_t needed = 3 * before + 2 * kTextStep;
  if (needed > memory_.size()) memory_.require(needed, purpose_.c_str());
  while (!ended_ && buffer_.size() <= 2 * before) {
    text_.context.scope.cancel.check();
    ended_ = !source_.read(buffer_);
  }
  *buffer_.room(1) = '\n';
  has_cr_ = rest().find('\r') != std::string_view::npos;
  std::string_view whole = rest();
  while (!whole.empty() && (whole.back() & 0x80) != 0) whole.remove_suffix(1);
  valid_until_ = is_utf8(whole) ? base_ + whole.size() : 0;
  return buffer_.size() > before;
}

std::string_view TextWindow::take(std::size_t size, std::size_t end_size) {
  const std::string_view record = rest().substr(0, size);
  consume(size + end_size);
  return record;
}

std::optional<std::string_view> TextWindow::take_line() {
  for (;; fill()) {
    const std::string_view text = rest();
    std::size_t end = has_cr_ ? 0 : std::min(text.find('\n'), text.size());
    while (text.data()[end] != '\n' && text.data()[end] != '\r') ++end;
    // A last CR may yet get its LF.
    if (end + 1 >= text.size() && !ended_) continue;
    if (text.empty()) return {};
    if (end == text.size()) return take(end, 0);
    return take(end, text[end] == '\r' && text.substr(end, 2) == "\r\n" ? 2 : 1);
  }
}

std::optional<std::string_view> TextWindow::take_until(std::string_view delimiter) {
  for (;; fill()) {
    if (const std::size_t end = rest().find(delimiter); end != std::string_view::npos)
      return take(end, delimiter.size());
    if (!ended_) continue;
    if (rest().empty()) return {};
    return take(rest().size(), 0);
  }
}

void TextWindow::check_closely(std::string_view record) {
  if (is_utf8(record)) return;
  fail(offset_of(record.data()) + utf8_prefix(record),
       ": the text is not UTF-8; set the option encoding, such as to windows-1252");
}

void TextWindow::fail(std::uint64_t offset, std::string_view fault) {
  check_unchanged();
  source_.check_for_damage();
  throw Error(ErrorCode::bad_data, text_.place(offset) + std::string(fault));
}

void TextWindow::check_unchanged() const {
  listed_.check_unchanged();
  if (listed_.size() == 0 || !listed_.has_grown()) return;
  std::uint8_t last = 0;
  listed_.read_at(listed_.size() - 1, {&last, 1});
  if (is_stream_ || (last != '\n' && last != '\r'))
    throw Error(ErrorCode::io, quote_if_needed(listed_.path()) +
                                   " has grown since it was listed, and may then have ended inside "
                                   "a line; read a copy of it, or wait until it is written");
}

}  // namespace faro::sql
