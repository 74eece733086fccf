#include "core/durations.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <map>

namespace fusion {
namespace {

constexpr double minute = 60, hour = 3600, day = 86400;

/// Takes a number off the front.
std::optional<double> take_number(std::string_view &text) {
  double value = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), value);
  if (fault != std::errc() || !std::isfinite(value))
    return std::nullopt;
  text.remove_prefix(end - text.begin());
  return value;
}

std::optional<double> only_number(std::string_view text) {
  const std::optional<double> value = take_number(text);
  return text.empty() ? value : std::nullopt;
}

std::optional<double> with_units(std::string_view text) {
  static const std::map<std::string, double> units = {
      {"ms", 1e-3},  {"s", 1},        {"sec", 1},       {"second", 1},      {"seconds", 1},
      {"m", minute}, {"min", minute}, {"mins", minute}, {"minute", minute}, {"minutes", minute},
      {"h", hour},   {"hr", hour},    {"hrs", hour},    {"hour", hour},     {"hours", hour},
      {"d", day},    {"day", day},    {"days", day}};
  double seconds = 0;
  while (!(text = trim(text)).empty()) {
    const std::optional<double> count = take_number(text);
    std::string unit;
    for (text = trim(text); !text.empty() && std::isalpha(static_cast<unsigned char>(text[0]));
         text.remove_prefix(1))
      unit += static_cast<char>(std::tolower(text[0]));
    if (!count || *count < 0 || !units.contains(unit))
      return std::nullopt;
    seconds += *count * units.at(unit);
  }
  return seconds;
}

/// `H:M:S`, or after days also `H:M` and `H`.
std::optional<double> as_clock(std::string_view text) {
  std::vector<std::string> parts = split(text.substr(text.find('-') + 1), ':');
  const std::size_t dash = text.find('-');
  if (parts.empty() || parts.size() > 3 || (dash == std::string_view::npos && parts.size() < 3))
    return std::nullopt;
  parts.emplace(parts.begin(), dash == std::string_view::npos ? "0" : text.substr(0, dash));
  constexpr double units[] = {day, hour, minute, 1};
  double seconds = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::optional<double> count = only_number(parts[i]);
    if (!count || *count < 0)
      return std::nullopt;
    seconds += *count * units[i];
  }
  return seconds;
}

} // namespace

double parse_duration(const std::string &given, Text option) {
  const std::string_view text = trim(given);
  const auto refusal = [&](std::string_view why) {
    return usage_error(fmt::format("{}: '{}' {}", option, text, why));
  };
  if (only_number(text))
    throw refusal(fmt::format("has no unit; write {0}s, {0}m or {0}h", text));
  std::optional<double> seconds = with_units(text);
  seconds = seconds ? seconds : as_clock(text);
  if (!seconds && std::ranges::count(text, ':') == 1 && as_clock(std::string(text) + ":0"))
    throw refusal(fmt::format("could be hours or minutes; write {0}:00 or 0:{0}", text));
  if (!seconds)
    throw refusal("is not a time such as 45s, 30m, 1h30m, 23:50:00 or 2-12:00:00");
  if (!std::isfinite(*seconds))
    throw refusal("is too long");
  if (*seconds <= 0)
    throw refusal("must be more than zero");
  return *seconds;
}

std::optional<Index> parse_steps(const std::string &text, Text option) {
  constexpr double most_steps = 9e18;
  const std::optional<double> count = only_number(trim(text));
  if (!count)
    return std::nullopt;
  if (*count < 1 || *count > most_steps || *count != std::floor(*count))
    throw usage_error(fmt::format("{}: '{}' must be a whole number of steps, at least 1, or a time "
                                  "such as 30m",
                                  option, text));
  return static_cast<Index>(*count);
}

} // namespace fusion
