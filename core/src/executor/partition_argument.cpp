#include "executor/task.h"

namespace faro {

Bytes Compute::partition_argument() const {
  if (node_->argument_ticket == 0)
    return argument_at(node_->compute.partition_arguments, partition_);
  return task_->executor().link().call(encode(AskArgument{node_->argument_ticket, partition_}),
                                       scope().cancel);
}

}  // namespace faro
