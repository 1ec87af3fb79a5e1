#include "streams.h"

#include <algorithm>
#include <map>
#include <utility>

namespace faro::hdfs {
namespace {

// Each call into the JVM wakes another thread, so small reads share one of this size.
constexpr std::size_t kLargestBuffer = kMiB;
constexpr std::size_t kLargestCall = 64 * kMiB;
constexpr jsize kWriteSize = 128 * kKiB;

/// HDFS has two ways to read. A stream makes the DataNode send the rest of its block ahead, which
/// suits a scan. A positioned read asks for just its range, which suits a footer or one column.
class Reader final : public kit::FileReader {
 public:
  Reader(Client& client, std::string url, const kit::PathStatus* listed)
      : client_(&client), url_(std::move(url)) {
    if (listed != nullptr) {
      known_ = *listed;
    } else {
      open();
      known_ = current_status();
    }
  }

  // Those who only list a file ask once, and then it is never opened.
  kit::PathStatus status() override {
    if (!std::exchange(was_asked_, true)) return known_;
    return stream_.get() == nullptr ? open_as_known() : unreplaced(current_status());
  }

  void will_read(std::uint64_t start, std::uint64_t end) override {
    announced_[start] = std::max(announced_[start], end);
  }

  std::size_t read(std::uint64_t offset, MutableByteView into) override {
    if (stream_.get() == nullptr) open_as_known();
    std::size_t got = 0;
    for (std::size_t more = 1; more > 0 && got < into.size(); got += more)
      more = read_some(offset + got, into.subspan(got));
    return got;
  }

 private:
  void open() {
    constexpr Method kOpen{"open",
                           "(Lorg/apache/hadoop/fs/Path;)Lorg/apache/hadoop/fs/FSDataInputStream;"};
    client_->at(url_, [&](const Java& java, jobject files, jobject path) {
      stream_.keep(java, java.call(files, kOpen, path));
      length_ =
          static_cast<std::uint64_t>(java.call<jlong>(stream_.get(), {"getVisibleLength", "()J"}));
    });
  }

  // A stream does not tell which file it has, so the NameNode is asked after the opening.
  kit::PathStatus open_as_known() {
    open();
    const kit::PathStatus now = unreplaced(current_status());
    if (now.size == known_.size ? now.revision != known_.revision : length_ < known_.size)
      throw Error(ErrorCode::io, "it has been cut or rewritten since it was listed");
    return now;
  }

  // The NameNode does not count the last block of a file that is being written.
  kit::PathStatus current_status() const {
    kit::PathStatus now = client_->stat(url_);
    now.size = std::max(now.size, length_);
    return now;
  }

  kit::PathStatus unreplaced(const kit::PathStatus& now) const {
    if (now.kind == FARO_PATH_FILE && now.identity == known_.identity) return now;
    throw Error(ErrorCode::io, "it has been replaced or removed since it was listed");
  }

  // How much is likely to be read from there on.
  std::uint64_t expected_from(std::uint64_t offset) const {
    auto range = announced_.upper_bound(offset);
    if (range != announced_.begin() && (--range)->second > offset) return range->second - offset;
    return offset == fetched_to_ ? UINT64_MAX : 0;
  }

  std::size_t read_some(std::uint64_t offset, MutableByteView into) {
    if (offset >= length_) return 0;
    if (offset < buffered_from_ || offset - buffered_from_ >= buffer_.size()) {
      const std::uint64_t expected = std::min(expected_from(offset), length_ - offset);
      const bool scans = expected > kLargestBuffer || offset == stream_position_;
      const std::size_t size = std::min<std::uint64_t>(expected, kLargestBuffer);
      if (into.size() >= size) {
        into = into.first(std::min<std::uint64_t>({into.size(), length_ - offset, kLargestCall}));
        fetch(offset, into, scans);
        return into.size();
      }
      buffer_.resize(size);
      fetch(offset, buffer_, scans);
      buffered_from_ = offset;
    }
    const ByteView rest = ByteView(buffer_).subspan(offset - buffered_from_);
    const std::size_t count = std::min(rest.size(), into.size());
    std::copy_n(rest.begin(), count, into.begin());
    return count;
  }

  // The file has all of these bytes, so an early end is an error.
  void fetch(std::uint64_t offset, MutableByteView into, bool scans) {
    in_jvm([&](const Java& java) {
      const auto position = static_cast<jlong>(offset);
      if (scans && offset != stream_position_)
        java.call<void>(stream_.get(), {"seek", "(J)V"}, position);
      jobject buffer =
          java.checked(java->NewDirectByteBuffer(into.data(), static_cast<jlong>(into.size())));
      for (jlong got = 0; std::cmp_less(got, into.size());) {
        const Java::Frame frame(java);
        const jint more =
            scans ? java.call<jint>(stream_.get(), {"read", "(Ljava/nio/ByteBuffer;)I"}, buffer)
                  : java.call<jint>(stream_.get(), {"read", "(JLjava/nio/ByteBuffer;)I"},
                                    position + got, buffer);
        if (more <= 0) throw Error(ErrorCode::io, "HDFS gave fewer bytes than the file has");
        got += more;
      }
    });
    fetched_to_ = offset + into.size();
    if (scans) stream_position_ = fetched_to_;
  }

  Client* client_;
  std::string url_;
  kit::PathStatus known_;
  bool was_asked_ = false;
  Kept stream_;
  std::uint64_t length_ = 0;                          // Of the stream.
  std::map<std::uint64_t, std::uint64_t> announced_;  // The end of each range, by its start.
  std::uint64_t fetched_to_ = UINT64_MAX;
  std::uint64_t stream_position_ = UINT64_MAX;  // Until it has scanned.
  Bytes buffer_;
  std::uint64_t buffered_from_ = 0;
};

class Writer final : public kit::FileWriter {
 public:
  Writer(Client& client, const std::string& url, bool is_log) : is_log_(is_log) {
    constexpr Method kCreate{"createNonRecursive",
                             "(Lorg/apache/hadoop/fs/Path;ZISJLorg/apache/hadoop/util/Progressable;"
                             ")Lorg/apache/hadoop/fs/FSDataOutputStream;"};
    constexpr Method kSetPermission{
        "setPermission",
        "(Lorg/apache/hadoop/fs/Path;Lorg/apache/hadoop/fs/permission/FsPermission;)V"};
    client.at(url, [&](const Java& java, jobject files, jobject path) {
      const auto replicas = java.call<jshort>(files, {"getDefaultReplication", "()S"});
      const auto block = java.call<jlong>(files, {"getDefaultBlockSize", "()J"});
      stream_.keep(
          java, java.call(files, kCreate, path, JNI_TRUE, kWriteSize, replicas, block, jobject()));
      array_.keep(java, java.checked(java->NewByteArray(kWriteSize)));
      if (!is_log) return;
      java.call<void>(files, kSetPermission, path,
                      java.make("org/apache/hadoop/fs/permission/FsPermission", "(S)V", 0660));
    });
  }

  void write(ByteView bytes) override {
    in_jvm([&](const Java& java) {
      while (!bytes.empty()) {
        const Java::Frame frame(java);
        const auto size = static_cast<jsize>(std::min<std::size_t>(bytes.size(), kWriteSize));
        java->SetByteArrayRegion(static_cast<jbyteArray>(array_.get()), 0, size,
                                 reinterpret_cast<const jbyte*>(bytes.data()));
        java.call<void>(stream_.get(), {"write", "([BII)V"}, array_.get(), 0, size);
        bytes = bytes.subspan(static_cast<std::size_t>(size));
      }
      // The History Server reads a log while it grows.
      if (is_log_) java.call<void>(stream_.get(), {"hflush", "()V"});
    });
  }

  std::string finish() override {
    in_jvm([&](const Java& java) { java.call<void>(stream_.get(), {"close", "()V"}); });
    return {};
  }

 private:
  bool is_log_;
  Kept stream_;
  Kept array_;
};

}  // namespace

std::unique_ptr<kit::FileReader> open_for_reading(Client& client, const std::string& url,
                                                  const kit::PathStatus* listed) {
  return std::make_unique<Reader>(client, url, listed);
}

std::unique_ptr<kit::FileWriter> open_for_writing(Client& client, const std::string& url,
                                                  bool is_private) {
  return std::make_unique<Writer>(client, url, is_private);
}

}  // namespace faro::hdfs
