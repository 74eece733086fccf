#include "core/params.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fmt/format.h>
#include <strings.h>

namespace fusion {
namespace {

/// A bool, int or real literal of the language, with an optional sign.
std::optional<ParamValue> parse_scalar(std::string_view given) {
  std::string text(trim(given));
  if (text == "true" || text == "false")
    return text == "true";
  // This leaves out what only C reads: `inf`, `nan` and hexadecimal.
  if (text.empty() || text.find_first_not_of("0123456789+-.eEdD") != std::string::npos)
    return {};
  std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  char *end = nullptr;
  const double real = std::strtod(text.c_str(), &end);
  if (*end != '\0')
    return {};
  if (text.find_first_of(".eE") != std::string::npos)
    return real;
  Index integer = 0;
  if (std::from_chars(text.data() + (text[0] == '+'), end, integer).ec != std::errc())
    return {};
  return integer;
}

std::optional<ParamValue> convert(const ParamValue &value, ParamType type) {
  if (value.index() == static_cast<std::size_t>(type))
    return value;
  if (const bool *truth = std::get_if<bool>(&value))
    return convert(Index{*truth}, type);
  if (const Index *integer = std::get_if<Index>(&value); integer && type == ParamType::real)
    return static_cast<double>(*integer);
  if (const double *real = std::get_if<double>(&value); real && type == ParamType::integer)
    if (*real == std::trunc(*real) && std::abs(*real) < 0x1p63)
      return static_cast<Index>(*real);
  return {};
}

bool is_enclosed(std::string_view text, char open, char close) {
  return text.size() >= 2 && text.front() == open && text.back() == close;
}

std::optional<ParamValue> parse(std::string_view text, ParamType type) {
  if (type == ParamType::text)
    return std::string(is_enclosed(text, '"', '"') ? text.substr(1, text.size() - 2) : text);
  if (type != ParamType::list) {
    const std::optional<ParamValue> scalar = parse_scalar(text);
    return scalar ? convert(*scalar, type) : std::nullopt;
  }
  text = trim(text);
  if (!is_enclosed(text, '[', ']'))
    return {};
  std::vector<double> items;
  for (const std::string &word : split(text.substr(1, text.size() - 2), ',')) {
    const std::optional<ParamValue> item = parse(word, ParamType::real);
    if (!item)
      return {};
    items.push_back(std::get<double>(*item));
  }
  return items;
}

Error wrong_type(const ParamInfo &param, const std::string &given, Site site) {
  constexpr Text wanted[] = {"true or false", "an int (a whole number of 64 bits)", "a real number",
                             "text", "a list of real numbers such as [1,0.01]"};
  return Error(fmt::format("param '{}' takes {}, not {}", param.name,
                           wanted[static_cast<int>(param.type)], given),
               site, exit_usage);
}

std::string describe(const ParamValue &value) {
  if (const bool *truth = std::get_if<bool>(&value))
    return *truth ? "true" : "false";
  if (const Index *integer = std::get_if<Index>(&value))
    return std::to_string(*integer);
  if (const double *real = std::get_if<double>(&value))
    return show(*real);
  if (const std::string *text = std::get_if<std::string>(&value))
    return fmt::format("the text \"{}\"", *text);
  return "a list";
}

} // namespace

Text type_name(ParamType type) {
  constexpr Text names[] = {"bool", "int", "real", "text", "list"};
  return names[static_cast<int>(type)];
}

Params::Params(std::span<const ParamInfo> infos) {
  for (const ParamInfo &info : infos)
    entries.push_back({info, {}});
}

Params::Entry &Params::settable(std::string_view name, Site site) {
  const std::string wanted = normalised(name);
  std::vector<std::string> known;
  for (Entry &entry : entries) {
    if (entry.info.name != wanted) {
      known.emplace_back(entry.info.name);
      continue;
    }
    if (entry.info.fixed)
      throw Error(fmt::format("param '{}' was fixed when this program was compiled; compile it "
                              "again to change it",
                              wanted),
                  site, exit_usage);
    return entry;
  }
  throw Error(fmt::format("unknown param '{}'{}", name, suggest(wanted, known)), site, exit_usage);
}

void Params::set(std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos)
    throw usage_error(fmt::format("expected name=value, found '{}'; see --help", setting));
  Entry &entry = settable(trim(setting.substr(0, equals)), {});
  const std::string_view text = setting.substr(equals + 1);
  entry.value = parse(text, entry.info.type);
  if (!entry.value)
    throw wrong_type(entry.info, fmt::format("'{}'", text), {});
}

void Params::set(std::string_view name, const ParamValue &value, Site site) {
  // The file may have come from a Fortran namelist, in which case means nothing.
  const auto is_alike = [&](const Entry &own) {
    return strcasecmp(own.info.name, std::string(name).c_str()) == 0;
  };
  if (std::ranges::count_if(entries, is_alike) == 1)
    name = std::ranges::find_if(entries, is_alike)->info.name;
  Entry &entry = settable(name, site);
  entry.value = convert(value, entry.info.type);
  if (!entry.value)
    throw wrong_type(entry.info, describe(value), site);
}

const ParamValue &Params::resolve(std::string_view name, ParamValue fallback) {
  for (Entry &entry : entries)
    if (entry.info.name == name && static_cast<std::size_t>(entry.info.type) == fallback.index())
      return entry.value ? *entry.value : entry.value.emplace(std::move(fallback));
  throw Error(fmt::format("internal error: param '{}' is not declared with this type", name));
}

ParamValue Params::value_of(const Entry &entry) {
  if (entry.value)
    return *entry.value;
  return parse(entry.info.spelling, entry.info.type).value_or(std::string(entry.info.spelling));
}

} // namespace fusion
