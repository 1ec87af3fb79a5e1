#pragma once

#include <histedit.h>

#include <cstdint>
#include <memory>
#include <string>

namespace faro::cli {

/// Reads lines from the terminal with libedit, and keeps their history in ~/.faro_history. While it
/// lives, Ctrl-C does not end the process. Only one may exist.
class LineEditor {
 public:
  enum class Input : std::uint8_t { line, ctrl_c, end };

  LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  /// Appends a line with its end to `text`.
  Input read(const char* prompt, std::string& text);
  void remember(const std::string& entry);
  /// Whether Ctrl-C was pressed since the last `read`. Any thread may ask.
  static bool has_ctrl_c();

 private:
  using Entries = std::unique_ptr<History, void (*)(History*)>;

  Entries saved_entries() const;

  std::string prompt_;
  std::string history_file_;
  Entries entries_;
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_;
};

}  // namespace faro::cli
