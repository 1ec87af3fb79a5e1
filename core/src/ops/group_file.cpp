#include "ops/group_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "faro/base/detail/frames.h"
#include "faro/base/text.h"
#include "faro/cluster/request.h"

namespace faro::detail {

class GroupFile {
 public:
  struct Frame {
    std::size_t offset;
    std::size_t size;
    std::size_t count;
  };

  GroupFile(Plan plan, std::size_t memory) : plan_(std::move(plan)), memory_(memory) {}
  GroupFile(const GroupFile&) = delete;
  GroupFile& operator=(const GroupFile&) = delete;
  ~GroupFile() {
    if (bytes_ != nullptr) munmap(bytes_, size());
  }

  std::size_t size() const {
    return frames_.empty() ? 0 : frames_.back().offset + frames_.back().size;
  }
  // A frame's seed is its number, so that any one can be read alone.
  void seal(Buffer& frame, std::size_t count) {
    seal_frame(frame, static_cast<std::uint32_t>(frames_.size()));
    frames_.push_back({size(), frame.size(), count});
    count_ += count;
  }

  // A list of the values is made in order to be serialized, which takes as much again.
  void check_fits() const {
    const std::size_t bytes = size() + std::max(size(), count_ * plan_.type().size);
    if (bytes <= memory_) return;
    throw Error(ErrorCode::out_of_memory,
                fmt::format("a group of {} values takes {} to be shuffled or collected; "
                            "raise spark.executor.memory, or loop over it in flat_map_values",
                            count_, format_size(bytes)));
  }

  // The mapping keeps the bytes when the name is gone, so a group can outlive its task.
  void map(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw_errno("open", path);
    const bool whole = lseek(descriptor, 0, SEEK_END) == static_cast<off_t>(size());
    void* mapped = whole ? mmap(nullptr, size(), PROT_READ, MAP_SHARED, descriptor, 0) : nullptr;
    close(descriptor);
    if (!whole) throw Error(ErrorCode::bad_data, quote_if_needed(path) + " is cut short");
    if (mapped == MAP_FAILED) throw_errno("map", path);
    bytes_ = static_cast<std::uint8_t*>(mapped);
  }

  Objects read(std::size_t index) const {
    const Frame& frame = frames_.at(index);
    ByteView rest(bytes_ + frame.offset, frame.size);
    if (!is_intact_frame(rest, static_cast<std::uint32_t>(index))) refuse();
    rest = rest.subspan(kFrameHeader, frame.size - kFrameOverhead);
    Objects values(plan_.type(), frame.count);
    Decoder decoder(plan_);
    for (std::size_t done = 0; done < frame.count;) {
      const std::size_t count = decoder.decode(rest, values.at(done), frame.count - done);
      if (count == 0) refuse();
      done += count;
    }
    // The system maps whole runs of pages around each that is read.
    constexpr std::size_t kRun = 2 * kMiB;
    const std::size_t from = index == 0 ? 0 : frames_[index - 1].offset / kRun * kRun;
    const std::size_t to = frame.offset / kRun * kRun;
    if (to > from) madvise(bytes_ + from, to - from, MADV_DONTNEED);
    return values;
  }

 private:
  [[noreturn]] static void refuse() {
    throw Error(ErrorCode::bad_data, "the scratch file of a large group is damaged");
  }

  Plan plan_;
  std::size_t memory_;
  std::vector<Frame> frames_;
  std::size_t count_ = 0;
  std::uint8_t* bytes_ = nullptr;
};

std::shared_ptr<const GroupFrame> read_frame(const std::shared_ptr<const GroupFile>& file,
                                             std::size_t index) {
  return std::make_shared<const GroupFrame>(GroupFrame{file, index, file->read(index)});
}

void check_fits_in_memory(const GroupFile& file) { file.check_fits(); }

GroupWriter::GroupWriter(const Compute& compute, const faro_type& value)
    : scope_(compute.scope()),
      memory_(scope_.memory),
      path_(scope_.scratch.unique_path("spill_")),
      encoder_(compute.plans().for_control(value)),
      file_(std::make_shared<GroupFile>(encoder_.plan(), compute.conf().number(kExecutorMemory))) {
  frame_.resize(kFrameHeader);
}

GroupWriter::~GroupWriter() { scope_.scratch.disk().remove(path_); }

void GroupWriter::add(const void* value) {
  constexpr std::size_t kFrame = 128 * kKiB;
  encoder_.encode(value, 1, frame_);
  ++count_;
  if (++in_frame_ * encoder_.plan().type().size + frame_.size() >= kFrame) write_frame();
}

void GroupWriter::write_frame() {
  scope_.cancel.check();
  file_->seal(frame_, std::exchange(in_frame_, 0));
  memory_.require(frame_.capacity(), "a spill's buffer");
  const std::unique_ptr<File> out = scope_.scratch.disk().open(path_, OpenMode::append);
  out->append(frame_.view());
  out->close();
  frame_.resize(kFrameHeader);
}

std::shared_ptr<const GroupFile> GroupWriter::finish() {
  if (count_ == 0) return nullptr;
  if (in_frame_ > 0) write_frame();
  file_->map(path_);
  ++scope_.metrics.spills;
  scope_.metrics.spilled_bytes += file_->size();
  return std::move(file_);
}

}  // namespace faro::detail
