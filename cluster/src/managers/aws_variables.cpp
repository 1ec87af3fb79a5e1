#include "managers/aws_variables.h"

#include <cstdlib>
#include <string>

namespace faro {

void add_aws_variables(Conf& conf) {
  const auto take = [&](const std::string& name, const char* variable) {
    const std::string key = "spark.hadoop.fs.s3a." + name;
    const char* value = secure_getenv(variable);
    const Conf::Entry* given = conf.find(key);
    if (value == nullptr || *value == '\0' || (given != nullptr && !given->value.empty()))
      return false;
    conf.set(key, value, variable);
    return true;
  };
  // The three belong together.
  if (take("access.key", "AWS_ACCESS_KEY_ID")) {
    take("secret.key", "AWS_SECRET_ACCESS_KEY");
    take("session.token", "AWS_SESSION_TOKEN");
  }
  if (!take("endpoint", "AWS_ENDPOINT_URL_S3")) take("endpoint", "AWS_ENDPOINT_URL");
  if (!take("endpoint.region", "AWS_REGION")) take("endpoint.region", "AWS_DEFAULT_REGION");
}

}  // namespace faro
