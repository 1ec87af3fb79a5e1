#include "terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <utility>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/cluster/interrupts.h"
#include "line_editor.h"

namespace faro::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// The time and the progress of one statement, on the terminal's last line.
class ProgressLine {
 public:
  explicit ProgressLine(ProgressStyle style) : style_(style) {}
  ~ProgressLine() { draw(""); }

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  void update(const sql::detail::Progress& progress) {
    constexpr std::size_t kWidth = 20;
    // Rows that wait for their reader must not hold up the thread that cancels.
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || style_ == ProgressStyle::none || seconds() < 0.3) return;
    if (style_ == ProgressStyle::notice) return draw("Running. Ctrl-C cancels.");
    std::string line = fmt::format("Running for {:.0f} s", seconds());
    if (progress.splits > 1) {
      const std::size_t read = std::min(progress.splits_read, progress.splits);
      line +=
          fmt::format(" [{:{}}] {} of {} splits", std::string(kWidth * read / progress.splits, '='),
                      kWidth, read, progress.splits);
    }
    draw(line + ". Ctrl-C cancels.");
  }

  /// Once rows come, they are the progress.
  void end() {
    const std::lock_guard lock(mutex_);
    style_ = ProgressStyle::none;
    draw("");
  }

 private:
  void draw(std::string line) {
    if (line == drawn_) return;
    std::fprintf(stderr, "%-*s\r", static_cast<int>(drawn_.size()), line.c_str());
    drawn_ = std::move(line);
  }

  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  ProgressStyle style_;
  std::string drawn_;
};

void stop_at_ctrl_c() {
  if (LineEditor::has_ctrl_c()) throw Error(ErrorCode::cancelled, "the statement was cancelled");
}

void run_timed(const sql::Session& session, std::string_view statement,
               sql::detail::ResultFormat format, const sql::detail::Print& print,
               ProgressStyle style) {
  ProgressLine line(style);
  const auto watch = [&](const sql::detail::Progress& progress) {
    line.update(progress);
    return LineEditor::has_ctrl_c() || Interrupts::signalled();
  };
  const auto print_rows = [&](std::string_view text) {
    stop_at_ctrl_c();
    line.end();
    print(text);
  };
  std::optional<std::uint64_t> rows;
  sql::detail::run_watched(session, watch, [&] {
    rows = sql::detail::run_and_print(session, statement, format, print_rows);
  });
  line.end();
  const std::string what = rows ? fmt::format("{} row{}", *rows, *rows == 1 ? "" : "s") : "Done";
  std::fprintf(stderr, "%s in %.3f s\n", what.c_str(), line.seconds());
}

bool is_farewell(std::string_view text) {
  text = trim(text);
  if (text.ends_with(';')) text.remove_suffix(1);
  return equal_ignoring_case(text, "exit") || equal_ignoring_case(text, "quit");
}

// Whether the text ends with a semicolon, and not inside a statement.
bool is_whole(const sql::Session& session, std::string_view text) {
  for (bool more = true; more;) more = sql::detail::next_statement(session, text).has_value();
  return sql::detail::is_blank(text);
}

// Nothing at the end of the input. What was begun by then does not run.
std::optional<std::string> read_entry(LineEditor& editor, const sql::Session& session) {
  std::string entry;
  while (true) {
    const LineEditor::Input input = editor.read(entry.empty() ? "faro> " : "    > ", entry);
    if (input != LineEditor::Input::line) std::fputc('\n', stderr);
    if (input == LineEditor::Input::end || is_farewell(entry)) return std::nullopt;
    if (input == LineEditor::Input::ctrl_c || sql::detail::is_blank(entry)) {
      entry.clear();
    } else if (is_whole(session, entry)) {
      return entry;
    }
  }
}

}  // namespace

void run_terminal(const sql::Session& session, sql::detail::ResultFormat format,
                  const sql::detail::Print& print, ProgressStyle style) {
  LineEditor editor;
  while (const std::optional<std::string> entry = read_entry(editor, session)) {
    // As in a Unix shell, a space in front keeps a statement with a secret out of the history.
    if (!entry->starts_with(' ')) editor.remember(std::string(trim(*entry)));
    try {
      for (std::string_view rest = *entry; !trim(rest).empty();) {
        stop_at_ctrl_c();
        // After a change of dialect, the last semicolon may turn out to be inside a string.
        std::optional<std::string_view> statement = sql::detail::next_statement(session, rest);
        if (!statement) statement = std::exchange(rest, "");
        if (!sql::detail::is_blank(*statement))
          run_timed(session, trim(*statement), format, print, style);
      }
    } catch (...) {
      if (Interrupts::signalled()) throw;
      std::fprintf(stderr, "%sfaro: %s\n", LineEditor::has_ctrl_c() ? "\n" : "",
                   current_error().what());
    }
  }
}

}  // namespace faro::cli
