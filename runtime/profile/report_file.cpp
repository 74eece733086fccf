#include "core/error.h"
#include "profile/report.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <nlohmann/json.hpp>

namespace fusion {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const Report::Solve &solve) {
  Json row;
  row["name"] = solve.name;
  row["file"] = solve.file;
  row["line"] = solve.line;
  row["method"] = solve.method;
  row["abandoned"] = Json::object();
  for (const auto &[method, reason] : solve.abandoned)
    row["abandoned"][method] = reason;
  row["calls"] = solve.calls;
  row["setups"] = solve.set_ups;
  row["iterations"] = solve.iterations;
  row["total_iterations"] = solve.total_iterations;
  row["residual"] = solve.residual ? Json(*solve.residual) : Json();
  row["factor_entries"] = solve.factor_entries ? Json(*solve.factor_entries) : Json();
  row["setup_seconds"] = solve.set_up_seconds;
  row["solve_seconds"] = solve.solve_seconds;
  return row;
}

} // namespace

void write_report_file(const Report &report, const std::string &path) {
  Json json;
  json["program"] = report.program;
  json["ranks"] = report.ranks;
  json["threads"] = report.threads;
  json["steps"] = report.steps;
  json["setup_seconds"] = report.setup_seconds;
  json["stepping_seconds"] = report.stepping_seconds;
  json["total_seconds"] = report.total_seconds;
  json["memory_forecast_bytes"] = report.memory_forecast_bytes;
  json["memory_peak_bytes"] = report.memory_peak_bytes;
  json["bytes_sent"] = report.bytes_sent;
  json["messages_sent"] = report.messages_sent;
  json["precision"] = report.single ? "single" : "double";
  const std::optional<Report::Efficiency> &efficiency = report.efficiency;
  json["parallel_efficiency"] = efficiency ? Json(efficiency->parallel) : Json();
  json["load_balance"] = efficiency ? Json(efficiency->load_balance) : Json();
  json["communication_efficiency"] = efficiency ? Json(efficiency->communication) : Json();
  json["roof_GB_per_s"] = report.roofs ? Json(report.roofs->bytes / 1e9) : Json();
  json["roof_GFlop_per_s"] = report.roofs ? Json(report.roofs->flops / 1e9) : Json();
  json["advice"] = advise(report);
  json["splits"] = Json::object();
  for (const Report::Split &split : report.splits)
    for (const auto &[axis, parts] : split.parts)
      json["splits"][split.layout][axis] = parts;
  json["solves"] = Json::array();
  for (const Report::Solve &solve : report.solves)
    json["solves"].push_back(describe(solve));
  json["regions"] = Json::array();
  for (const Report::Region &region : report.regions) {
    Json &row = json["regions"].emplace_back();
    row["name"] = region.name;
    row["file"] = region.file;
    row["line"] = region.line;
    row["kind"] = region.kind;
    row["calls"] = region.calls;
    row["seconds"] = region.seconds;
    row["fastest_seconds"] = region.fastest_seconds;
    if (region.kind != "kernel")
      continue;
    row["bytes"] = region.bytes;
    row["flops"] = region.flops;
    row["GB_per_s"] = region.has_rates() ? Json(region.bytes / region.seconds / 1e9) : Json();
    row["GFlop_per_s"] = region.has_rates() ? Json(region.flops / region.seconds / 1e9) : Json();
  }
  write_text_file(path, "report", [&](std::ostream &file) {
    file << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  });
}

void write_text_file(const std::string &path, Text what,
                     const std::function<void(std::ostream &)> &fill) {
  // If the folder cannot be made, opening the file fails and says why.
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  std::ofstream file(path);
  const int refusal = file ? 0 : errno;
  fill(file);
  file.close();
  if (!file)
    throw Error(fmt::format("cannot write the {} '{}': {}", what, path,
                            std::strerror(refusal ? refusal : errno)));
}

} // namespace fusion
