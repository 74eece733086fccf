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
  }

  // If the folder cannot be made, opening the file fails and says why.
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  std::ofstream file(path);
  file << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  file.close();
  if (!file)
    throw Error(fmt::format("cannot write the report '{}': {}", path, std::strerror(errno)));
}

} // namespace fusion
