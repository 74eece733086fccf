// The values of a program's params.
#pragma once

#include "fusion/program.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace fusion {

/// The alternatives are in the order of `ParamType`.
using ParamValue = std::variant<bool, Index, double, std::string, std::vector<double>>;

Text type_name(ParamType type);

/// Whatever the user gets wrong is thrown as a usage error.
class Params {
public:
  struct Entry {
    ParamInfo info;
    std::optional<ParamValue> value; ///< Absent until the user sets it or the program reads it.
  };

  explicit Params(std::span<const ParamInfo> infos);

  /// From `name=value`, with numbers spelt as in the language.
  void set(std::string_view setting);
  /// From a value of the param's type or of one that converts to it without loss. The name may be
  /// in another case, if that leaves no doubt.
  void set(std::string_view name, const ParamValue &value, Site site);

  /// The user's value, or else `fallback`. It lives as long as this object.
  const ParamValue &resolve(std::string_view name, ParamValue fallback);

  /// The value in force. A default that the program never read is given as the spec spells it.
  static ParamValue value_of(const Entry &entry);
  const std::vector<Entry> &all() const { return entries; }

private:
  Entry &settable(std::string_view name, Site site);

  std::vector<Entry> entries;
};

} // namespace fusion
