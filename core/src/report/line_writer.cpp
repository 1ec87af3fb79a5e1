#include "report/line_writer.h"

#include <future>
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
    text.append(line().text()).push_back('\n');
    if (text.size() >= kMiB) file_->append(as_bytes(std::exchange(text, {})));
  }
  if (!text.empty()) file_->append(as_bytes(text));
}

void LineWriter::flush() {
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> future = done->get_future();
  thread_.post([done] { done->set_value(); });
  future.wait();
  if (failure_) throw Error(*failure_);
}

void LineWriter::close() {
  flush();
  file_->close();
}

}  // namespace faro
