#include "plan/forecast.h"

#include <nlohmann/json.hpp>

namespace fusion {
namespace {

using Json = nlohmann::ordered_json;

void describe(Json &json, const Forecast::Division &division) {
  json["ranks"] = division.ranks;
  json["splits"] = Json::object();
  for (const Report::Split &split : division.splits)
    for (const auto &[axis, parts] : split.parts)
      json["splits"][split.layout][axis] = parts;
  json["balance"] = division.balance;
}

Json describe(const Forecast::Supercells &solve) {
  Json sizes = Json::object();
  for (const auto &[cells, count] : solve.sizes)
    sizes[std::to_string(cells)] = count;
  return {{"name", solve.name},
          {"line", solve.line},
          {"cells", solve.cells},
          {"supercells", solve.count},
          {"sizes", sizes},
          {"integrals", solve.integrals},
          {"matrix_bytes", solve.matrix_bytes},
          {"heaviest_field_solve", solve.heaviest_rows},
          {"heaviest_sweep", solve.heaviest_sweep}};
}

} // namespace

std::string format_json(const Forecast &forecast) {
  Json json;
  json["program"] = forecast.program;
  describe(json, forecast.division);
  json["threads"] = forecast.threads;
  json["axes"] = Json::object();
  for (const auto &[name, size] : forecast.axes)
    json["axes"][name] = size;
  json["memory_bytes"] = forecast.memory_bytes;
  json["buffer_bytes"] = forecast.buffer_bytes;
  json["arrays"] = Json::array();
  for (const Forecast::Holding &array : forecast.arrays)
    json["arrays"].push_back({{"name", array.name}, {"bytes", array.bytes}});
  json["steps"] = forecast.steps;
  json["bytes_sent"] = forecast.bytes_sent;
  json["messages_sent"] = forecast.messages_sent;
  json["bytes_per_step"] = forecast.per_step(forecast.bytes_sent);
  json["messages_per_step"] = forecast.per_step(forecast.messages_sent);
  json["senders"] = Json::array();
  for (const Forecast::Sender &sender : forecast.senders)
    json["senders"].push_back({{"name", sender.name},
                               {"file", sender.file},
                               {"line", sender.line},
                               {"kind", sender.kind},
                               {"bytes_per_step", forecast.per_step(sender.bytes)},
                               {"messages_per_step", forecast.per_step(sender.messages)}});
  if (!forecast.supercells.empty()) {
    json["cells"] = forecast.supercells[0].cells;
    json["supercells"] = forecast.supercells[0].count;
  }
  json["chain_solves"] = Json::array();
  for (const Forecast::Supercells &solve : forecast.supercells)
    json["chain_solves"].push_back(describe(solve));
  json["estimates"] = forecast.estimates;
  json["nearby"] = Json::array();
  for (const Forecast::Division &other : forecast.nearby)
    describe(json["nearby"].emplace_back(), other);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace fusion
