#include <cmath>
#include <nlohmann/json.hpp>

#include "compare/report.h"

namespace faro::cli::compare {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Spread& spread) {
  return {{"median", spread.median}, {"min", spread.low}, {"max", spread.high}};
}

Json json_of(const Choice& choice) {
  Json settings = Json::object();
  for (const auto& [key, value] : choice.settings) settings[key] = value;
  return {{"label", choice.label()}, {"codec", choice.codec}, {"settings", settings}};
}

Json input_of(const Report& report) {
  const Sample& sample = report.sample;
  Json input{{"paths", report.paths},
             {"kind", sample.map_outputs == 0 ? "file" : "shuffle"},
             {"stored_bytes", sample.stored_bytes},
             {"raw_bytes", std::llround(sample.raw_bytes())},
             {"sampled", !sample.whole},
             {"measured_bytes", sample.size()}};
  if (sample.map_outputs == 0) return input;
  input["map_outputs"] = sample.map_outputs;
  input["codecs"] = sample.codecs;
  input["measured_blocks"] = sample.block_sizes.size();
  input["block_bytes"] = json_of(spread_of(sample.block_sizes));
  return input;
}

Json json_of(const CodecResult& row, const Link& link) {
  Json json = json_of(row.choice);
  json["in_spark"] = row.choice.in_spark;
  json["verified"] = row.fault.empty();
  if (!row.fault.empty()) {
    json["error"] = row.fault;
    return json;
  }
  json["ratio"] = row.ratio;
  json["compress_bytes_per_second"] = json_of(row.compress);
  json["decompress_bytes_per_second"] = json_of(row.decompress);
  json["seconds_per_gb"] = seconds_per_gb(row, link);
  json["partial"] = row.partial;
  return json;
}

Json json_of(const SerializerResult& row) {
  if (!row.obstacle.empty()) return {{"serializer", row.name}, {"error", row.obstacle}};
  return {{"serializer", row.name},
          {"in_spark", !row.spark_class.empty()},
          {"raw_bytes_per_record", row.raw_bytes},
          {"stored_bytes_per_record", row.stored_bytes},
          {"encode_records_per_second", json_of(row.encode)},
          {"decode_records_per_second", json_of(row.decode)}};
}

Json json_of(const SerializerResults& results) {
  if (!results.obstacle.empty()) return {{"name", results.shuffle}, {"error", results.obstacle}};
  Json json{{"name", results.shuffle},
            {"written_with", results.writer},
            {"type", results.type},
            {"records", results.records}};
  for (const SerializerResult& row : results.rows) json["serializers"].push_back(json_of(row));
  return json;
}

Json winner_of(const CodecResult* row) {
  if (row == nullptr) return nullptr;
  Json json = json_of(row->choice);
  json["conf"] = row->choice.conf_lines();
  return json;
}

Json json_of(const Advice& advice) {
  Json json{{"bytes_per_second", advice.link.bandwidth},
            {"cores", advice.link.cores},
            {"keep", advice.best == advice.present},
            {"present", winner_of(advice.present)},
            {"fastest", winner_of(advice.fastest)},
            {"best", winner_of(advice.best)},
            {"best_in_spark", winner_of(advice.best_in_spark)},
            {"close", Json::array()}};
  for (const CodecResult* row : advice.close) json["close"].push_back(row->choice.label());
  for (const Range& range : advice.ranges) {
    json["ranges"].push_back({{"from", range.from},
                              {"to", std::isinf(range.to) ? Json() : Json(range.to)},
                              {"best", range.winner->choice.label()}});
  }
  return json;
}

}  // namespace

std::string to_json(const Report& report) {
  Json json{{"input", input_of(report)},        {"rounds", report.codecs.rounds},
            {"codecs", Json::array()},          {"shuffles", Json::array()},
            {"advice", json_of(report.advice)}, {"notes", caveats(report)}};
  for (const CodecResult& row : report.codecs.rows) {
    json["codecs"].push_back(json_of(row, report.advice.link));
  }
  for (const SerializerResults& each : report.serializers)
    json["shuffles"].push_back(json_of(each));
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace faro::cli::compare
