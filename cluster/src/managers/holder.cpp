#include "managers/holder.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <future>
#include <utility>

#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "managers/spark_submit.h"
#include "managers/yarn.h"
#include "process/command.h"

namespace faro {
namespace {

constexpr std::chrono::seconds kTimeToGiveBack(15);
constexpr std::string_view kHolderMark = "faro-holder";
constexpr const char* kCannotEncrypt =
    "Spark's own settings have spark.io.encryption.enabled=true, and faro does not encrypt its "
    "files; put spark.local.dir on an encrypted disk, and give faro "
    "spark.io.encryption.enabled=false";

// Each word is "x" and hex digits, so that none is empty and any text can be one.
Holder::Words holder_words(std::string_view line) {
  Holder::Words words;
  for (const std::string& word : split_list(line, ' '))
    words.push_back(from_hex(std::string_view(word).substr(1)).value_or(""));
  words.resize(4);
  return words;
}

class SubmittedLink final : public Holder::Link {
 public:
  explicit SubmittedLink(Command::Spec spec) : command_(std::move(spec)) {}
  ~SubmittedLink() override {
    command_.end_input();
    command_.wait_for(kTimeToGiveBack);
  }

  void write(ByteView line) override { command_.write(line); }

 private:
  Command command_;
};

class SocketLink final : public Holder::Link {
 public:
  SocketLink(const std::string& path, Command::OnLine on_line, std::function<void()> on_end)
      : socket_(connect_to(path)),
        reading_(std::async(std::launch::async,
                            [this, on_line = std::move(on_line), on_end = std::move(on_end)] {
                              read_lines(on_line);
                              on_end();
                            })) {}
  ~SocketLink() override {
    shutdown(fileno(socket_.get()), SHUT_WR);
    reading_.wait_for(kTimeToGiveBack);
    shutdown(fileno(socket_.get()), SHUT_RD);
  }

  // What cannot be sent is dropped, since the reading thread reports the holder's end.
  void write(ByteView line) override {
    const std::lock_guard lock(writing_);
    while (!line.empty()) {
      const ssize_t sent =
          TEMP_FAILURE_RETRY(send(fileno(socket_.get()), line.data(), line.size(), MSG_NOSIGNAL));
      if (sent < 0) return;
      line = line.subspan(static_cast<std::size_t>(sent));
    }
  }

 private:
  using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  static Stream connect_to(const std::string& path) {
    Stream stream(fdopen(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "r"), std::fclose);
    if (!stream) throw_errno("create", "a socket");
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    if (connect(fileno(stream.get()), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0)
      return stream;
    throw Error(ErrorCode::unsupported,
                "in cluster mode a program can have only one Context, and this is its second");
  }

  // A blocked read of the stream itself would hold its lock, and with that every fflush(nullptr).
  void read_lines(const Command::OnLine& on_line) const {
    std::string pending;
    std::array<char, 4096> bytes{};
    while (true) {
      const ssize_t count =
          TEMP_FAILURE_RETRY(read(fileno(socket_.get()), bytes.data(), bytes.size()));
      if (count <= 0) return;
      pending.append(bytes.data(), static_cast<std::size_t>(count));
      for (std::size_t end = pending.find('\n'); end != std::string::npos;
           end = pending.find('\n')) {
        on_line(std::string_view(pending).substr(0, end));
        pending.erase(0, end + 1);
      }
    }
  }

  Stream socket_;
  std::mutex writing_;
  std::future<void> reading_;  // Its destructor waits for the thread.
};

}  // namespace

Holder::Holder(const LaunchSpec& spec, Listener listener)
    : master_(spec.master.url), log_(spec.log), listener_(std::move(listener)) {
  const auto on_line = [this](std::string_view line) { hear(line); };
  if (const std::optional<std::string>& socket = holder_socket()) {
    link_ = std::make_unique<SocketLink>(*socket, on_line,
                                         [this] { ended("YARN's application master has ended"); });
    return;
  }
  link_ = std::make_unique<SubmittedLink>(Command::Spec{
      .words = {find_spark_submit(), "--master", master_, "--deploy-mode", "client", "--class",
                "io.faro.spark.holder.Holder", find_holder_jar()},
      .on_output = on_line,
      .on_error = [this](std::string_view line) { hear_remark(line); },
      .on_end = [this](const ChildProcess::End& end) { ended("spark-submit " + end.how); }});
}

void Holder::prepare(const LaunchSpec& spec, const Conf& defaults) {
  if (holder_socket()) return;  // It has all that from the submission.
  for (const auto& [key, value] : settings_for_spark(spec, defaults)) say({"set", key, value});
  for (const auto& [name, path] : files_to_ship(spec.registry, spec.conf))
    say({"ship", name, path});
}

void Holder::say(std::initializer_list<std::string_view> words) {
  std::string line;
  for (const std::string_view word : words) line += "x" + to_hex(as_bytes(word)) + " ";
  line.back() = '\n';
  link_->write(as_bytes(line));
}

std::optional<Error> Holder::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

std::string Holder::awaited_acceptance() const {
  const std::lock_guard lock(mutex_);
  return master_ + " to accept the application" + after_last_remark();
}

std::optional<std::string> Holder::queued() const {
  const std::lock_guard lock(mutex_);
  return queued_;
}

void Holder::hear(std::string_view line) {
  const std::size_t mark = line.find(kHolderMark);
  if (mark == std::string_view::npos) return hear_remark(line);
  const Words words = holder_words(line.substr(mark + kHolderMark.size()));
  const std::string& verb = words[0];
  std::unique_lock lock(mutex_);
  if (verb == "queued") {
    queued_ = fmt::format("{} in the queue {}{}", words[1], quote_if_needed(words[2]),
                          words[3].empty() ? "" : ", of which YARN says " + quote(words[3], 400));
  }
  if (!failure_) {
    if (verb == "failed")
      failure_.emplace(ErrorCode::failed, "Spark failed: " + quote(words[1], 1000));
    if (verb == "refused") failure_.emplace(ErrorCode::failed, words[1]);
    if (verb == "encrypts") failure_.emplace(ErrorCode::invalid_argument, kCannotEncrypt);
  }
  lock.unlock();
  listener_.on_line(words);
}

// Of a stack trace, the first line says the most.
void Holder::hear_remark(std::string_view line) {
  log_(LogLevel::debug, fmt::format("Spark: {}", line));
  const auto has = [&](std::string_view word) { return line.find(word) != line.npos; };
  // Nearly every Spark warns that it lacks Hadoop's native code, and Java that Spark uses an
  // incubator.
  if (trim(line).empty() || line.starts_with('\t') || has(" INFO ") || has("NativeCodeLoader") ||
      has("log4j") || has("incubator modules"))
    return;
  const std::lock_guard lock(mutex_);
  last_remark_ = line;
}

// The mutex is held.
std::string Holder::after_last_remark() const {
  return last_remark_.empty() ? "" : ", after " + quote(last_remark_, 1000);
}

void Holder::ended(const std::string& how) {
  std::unique_lock lock(mutex_);
  if (!failure_) {
    failure_.emplace(ErrorCode::failed, fmt::format("{}{}; spark.log.level=DEBUG shows its log",
                                                    how, after_last_remark()));
  }
  const std::string cause = failure_->what();
  lock.unlock();
  listener_.on_end(cause);
}

}  // namespace faro
