#pragma once

#include <functional>
#include <memory>
#include <string>

#include "faro/core/compute.h"
#include "faro/core/context.h"

#pragma GCC visibility push(default)

namespace faro::detail {

/// Makes a folder of the files that a job's tasks write with write_output_file. `make_last` gives
/// the job's last node, and is called once the folder is known to be allowed. `job` is its
/// committer's name, by default a random one.
void save_output(Context& context, const std::string& folder, IfExists if_exists,
                 const std::function<std::shared_ptr<RddNode>()>& make_last, std::string job = {});
/// For the function of that node, any number of times. It closes the file after `write`.
void write_output_file(const Compute& compute, const std::string& name,
                       const std::function<void(WritableFile&)>& write);

}  // namespace faro::detail

#pragma GCC visibility pop
