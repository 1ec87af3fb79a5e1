#include "text/output_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "driver/driver.h"
#include "faro/base/text.h"
#include "text/input_files.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

std::string attempt_file(std::string_view staging, AttemptId attempt) {
  return fmt::format("{}/attempt-{}", staging, attempt.value);
}

std::unique_ptr<File> create_output_file(const std::string& path, bool sync) {
  return local_disk().open(path, sync ? OpenMode::durable : OpenMode::create);
}

void refuse_if_there(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) == 0) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the output {} exists already; remove it or choose another folder",
                            quote_if_needed(path)));
  }
  if (errno != ENOENT) throw_errno("create", path);
}

}  // namespace

OutputFolder::OutputFolder(Context& context, const std::string& path)
    : context_(&context),
      path_(local_path(path, context.conf())),
      sync_(context.conf().flag(kOutputSync)) {
  while (path_.size() > 1 && path_.ends_with('/')) path_.pop_back();
  refuse_if_there(path_);
  path_ = fs::absolute(path_);
  staging_.emplace(context.driver().new_staging_folder(fs::path(path_).parent_path()));
  apply_hadoop_umask(context.conf(), staging_->path());
}

OutputFolder::~OutputFolder() {
  remove_while_in_use(staging_->path());  // Cancelled attempts may still run.
  context_->driver().forget_temporary(staging_->path());
}

void OutputFolder::fill(const std::shared_ptr<RddNode>& records, std::string name, Code write,
                        std::string_view suffix) {
  const std::string& staging = staging_->path();
  write.arguments.push_back(to_bytes(as_bytes(staging)));
  const std::vector<Bytes> winners =
      context_->run_job(context_->new_child(records, std::move(name), std::move(write)));

  const std::string whole = staging + "/whole";
  if (mkdir(whole.c_str(), 0777) != 0) throw_errno("create", whole);
  apply_hadoop_umask(context_->conf(), whole);
  for (std::size_t part = 0; part < winners.size(); ++part) {
    local_disk().rename(
        attempt_file(staging, AttemptId(load_le<std::uint64_t>(winners[part].data()))),
        fmt::format("{}/part-{:05}{}", whole, part, suffix));
  }
  create_output_file(whole + "/_SUCCESS", sync_)->close();
  if (sync_) sync_folder(whole);
  // The rename could replace only an empty folder, made after this check.
  refuse_if_there(path_);
  local_disk().rename(whole, path_);
  if (sync_) sync_path_to(path_);
}

std::unique_ptr<File> OutputFolder::create_part(const Compute& compute) {
  compute.result().append_le(compute.attempt().value);
  return create_output_file(attempt_file(as_text(compute.arguments().back()), compute.attempt()),
                            compute.conf().flag(kOutputSync));
}

}  // namespace faro
