#pragma once

#include "faro/base/conf.h"

namespace faro {

/// Sets the keys of S3 that are unset from this process's AWS_* variables, as Spark does. An
/// executor on another machine lacks those variables, and gets the keys in its sealed bootstrap.
void add_aws_variables(Conf& conf);

}  // namespace faro
