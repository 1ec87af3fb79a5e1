#include "report/line_writer.h"

#include <string>
#include <utility>

namespace faro {

void LineWriter::add(std::vector<Line> lines) {
  thread_.post([this, lines = std::move(lines)] {
    try {
      if (!failure_) write(lines);
    } catch (...) {
      failure_ = current_error();
    }
  });
}

void LineWriter::write(const std::vector<Line>& lines) {
  std::string text;
  for (const Line& line : lines) {
    text.append(line()).push_back('\n');
    if (text.size() >= kMiB) file_->append(as_bytes(std::exchange(text, {})));
  }
  if (!text.empty()) file_->append(as_bytes(text));
}

void LineWriter::flush() {
  thread_.drain();
  if (failure_) throw Error(*failure_);
}

void LineWriter::close() {
  flush();
  file_->close();
}

}  // namespace faro
