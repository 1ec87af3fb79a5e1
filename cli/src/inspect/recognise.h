#pragma once

#include <string>
#include <vector>

#include "command.h"
#include "faro/shuffle/sidecar.h"
#include "inspect/format.h"

/// Finds a format from a sidecar, or else from the settings and the bytes. Each throws bad_data if
/// the bytes contradict a setting.
namespace faro::cli {

/// The samples are a few blocks, and at least one. They tell what a sidecar without a type holds;
/// without any, such content stays opaque.
Format format_of_sidecar(const Call& call, const Sidecar& sidecar,
                         const std::vector<Extent>& samples);
Format format_of_spark_blocks(const Call& call, const std::vector<Extent>& samples);
Format format_of_objects(const Call& call, const Extent& stream);

/// Whether it is Kryo with Spark's defaults only because no setting said anything.
bool assumes_kryo(const Call& call, const Format& format);
/// What to add to the error of bytes that do not decode: which Kryo settings they would fit.
std::string kryo_advice(const Call& call, const Format& format, const Extent& stored);

}  // namespace faro::cli
