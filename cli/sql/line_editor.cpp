#include "line_editor.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <new>

#include "faro/cluster/interrupts.h"

namespace faro::cli {
namespace {

std::atomic<bool> ctrl_c = false;
std::atomic<bool> resized = false;
std::atomic<bool> continued = false;

void note_signal(int signal) {
  (signal == SIGINT ? ctrl_c : signal == SIGWINCH ? resized : continued) = true;
}

// libedit's own reading misses a signal that another thread takes, and there are many threads.
int read_character(EditLine* editor, wchar_t* character) {
  constexpr int kPatienceMilliseconds = 100;
  std::mbstate_t state{};
  while (!ctrl_c && !Interrupts::signalled()) {
    if (resized.exchange(false)) el_resize(editor);
    if (continued.exchange(false)) {
      // The shell that stopped this process has put the terminal back into its usual mode.
      el_set(editor, EL_PREP_TERM, 0);
      el_set(editor, EL_PREP_TERM, 1);
      el_set(editor, EL_REFRESH);
    }
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, kPatienceMilliseconds) <= 0) continue;
    char byte = 0;
    if (TEMP_FAILURE_RETRY(::read(STDIN_FILENO, &byte, 1)) != 1) break;
    const std::size_t taken = std::mbrtowc(character, &byte, 1, &state);
    if (taken <= 1) return 1;
    if (taken == static_cast<std::size_t>(-1)) state = {};
  }
  *character = 0;
  return 0;
}

char* prompt_of(EditLine* editor) {
  void* prompt = nullptr;
  el_get(editor, EL_CLIENTDATA, &prompt);
  return static_cast<std::string*>(prompt)->data();
}

std::string history_path() {
  const char* home = std::getenv("HOME");
  return home != nullptr ? home + std::string("/.faro_history") : "";
}

}  // namespace

// It draws on stderr, so that the rows alone can go to a file.
LineEditor::LineEditor()
    : history_file_(history_path()),
      entries_(saved_entries()),
      editor_(el_init("faro", stdin, stderr, stderr), el_end) {
  EditLine* const editor = editor_.get();
  if (editor == nullptr) throw std::bad_alloc();
  el_set(editor, EL_CLIENTDATA, &prompt_);
  el_set(editor, EL_PROMPT, prompt_of);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, entries_.get());
  el_wset(editor, EL_GETCFN, read_character);
  el_set(editor, EL_BIND, "^I", "ed-insert", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
  for (const int signal : {SIGINT, SIGWINCH, SIGCONT}) std::signal(signal, note_signal);
}

LineEditor::~LineEditor() {
  for (const int signal : {SIGINT, SIGWINCH, SIGCONT}) std::signal(signal, SIG_DFL);
}

LineEditor::Entries LineEditor::saved_entries() const {
  constexpr int kMostEntries = 1000;
  Entries entries(history_init(), history_end);
  if (!entries) throw std::bad_alloc();
  HistEvent event{};
  history(entries.get(), &event, H_SETSIZE, kMostEntries);
  history(entries.get(), &event, H_SETUNIQUE, 1);
  history(entries.get(), &event, H_LOAD, history_file_.c_str());
  return entries;
}

LineEditor::Input LineEditor::read(const char* prompt, std::string& text) {
  prompt_ = prompt;
  ctrl_c = false;
  int size = 0;
  const char* line = el_gets(editor_.get(), &size);
  if (ctrl_c) return Input::ctrl_c;
  if (line == nullptr || size <= 0 || Interrupts::signalled()) return Input::end;
  text += line;
  return Input::line;
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event{};
  history(entries_.get(), &event, H_ENTER, entry.c_str());
  // Other shells may have added to the file. One that cannot be written loses only the history.
  const Entries saved = saved_entries();
  history(saved.get(), &event, H_ENTER, entry.c_str());
  history(saved.get(), &event, H_SAVE, history_file_.c_str());
}

bool LineEditor::has_ctrl_c() { return ctrl_c; }

}  // namespace faro::cli
