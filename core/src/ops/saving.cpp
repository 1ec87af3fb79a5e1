#include "faro/core/detail/saving.h"

#include "driver/driver.h"
#include "faro/base/detail/byte_cursor.h"
#include "faro/base/detail/hex.h"

namespace faro::detail {
namespace {

class CountedFile final : public WritableFile {
 public:
  CountedFile(WritableFile& file, std::uint64_t& bytes) : file_(&file), bytes_(&bytes) {}

  void append(ByteView bytes) override {
    file_->append(bytes);
    *bytes_ += bytes.size();
  }
  void close() override { file_->close(); }

 private:
  WritableFile* file_;
  std::uint64_t* bytes_;
};

}  // namespace

// The node's last two arguments are the folder and the job's name, and a task's result is its
// receipts.
void save_output(Context& context, const std::string& folder, IfExists if_exists,
                 const std::function<std::shared_ptr<RddNode>()>& make_last, std::string job) {
  const std::string path = context.file_systems().resolve(folder);
  FileSystem& files = context.file_systems().of(path);
  if (job.empty()) job = random_hex(16);
  const std::shared_ptr<OutputCommitter> committer = files.committer(path, job);
  Driver& driver = driver_of(context);
  driver.add_temporary(
      job, [&] { committer->set_up(if_exists); }, [committer] { committer->clean_up(); });
  const std::shared_ptr<void> cleaning(nullptr, [&](void*) { driver.remove_temporary(job); });

  const std::shared_ptr<RddNode> last = make_last();
  last->compute.arguments.insert(
      last->compute.arguments.end(),
      {to_bytes(as_bytes(files.absolute(path))), to_bytes(as_bytes(job))});
  std::vector<Bytes> receipts;
  for (const Bytes& result : context.run_job(last)) {
    for (ByteCursor in(result, "a task's receipts are cut short"); !in.empty();)
      receipts.push_back(to_bytes(as_bytes(in.sized())));
  }
  committer->commit(receipts);
}

void write_output_file(const Compute& compute, const std::string& name,
                       const std::function<void(WritableFile&)>& write) {
  const std::span<const Bytes> own = compute.arguments().last(2);
  const std::string folder(as_text(own[0]));
  const auto committer =
      compute.file_systems().of(folder).committer(folder, std::string(as_text(own[1])));
  const auto file = committer->create(name, compute.attempt());
  CountedFile counted(*file, compute.scope().metrics.output_bytes);
  write(counted);
  file->close();
  append_sized(compute.result(), as_text(file->receipt()));
}

}  // namespace faro::detail
