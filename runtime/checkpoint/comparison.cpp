#include "checkpoint/comparison.h"

#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace fusion {
namespace {

struct Spelling {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(Index value) const { return std::to_string(value); }
  std::string operator()(double value) const { return show(value); }
  std::string operator()(const std::string &text) const { return '"' + text + '"'; }
  std::string operator()(const std::vector<double> &list) const {
    std::vector<std::string> items(list.size());
    std::ranges::transform(list, items.begin(), *this);
    return "[" + join(items, ",") + "]";
  }
};

std::string declaration_of(const Manifest::Field &field) {
  return fmt::format("{} {}", type_word(field.element),
                     field.axes.empty() ? "with no axes" : "[" + join(field.axes, ", ") + "]");
}

std::string difference(const std::string &subject, const std::string &saved,
                       const std::string &present) {
  return fmt::format("{} {} in the checkpoint, but {} now", subject, saved, present);
}

std::optional<std::string> misfit(const std::string &name, const Manifest::Axis &saved,
                                  const Manifest::Axis &present) {
  const std::string axis = fmt::format("axis '{}'", name);
  if (saved.kind != present.kind)
    return difference(axis + " is", saved.kind, present.kind);
  if (saved.size != present.size)
    return difference(axis + " has", counted(saved.size, "point"), std::to_string(present.size));
  const double extent = saved.last - saved.first;
  if (same_coordinate(saved.first, present.first, extent) &&
      same_coordinate(saved.last, present.last, extent))
    return std::nullopt;
  const auto ends = [](const Manifest::Axis &one) {
    return fmt::format("from {} to {}", show(one.first), show(one.last));
  };
  return difference(axis + " has points", ends(saved), ends(present));
}

} // namespace

Manifest describe_state(const Domain &domain, std::span<const OutputItem> items,
                        const Provenance &provenance) {
  Manifest manifest;
  manifest.spec = provenance.program.source;
  manifest.changes = provenance.changes;
  for (const Params::Entry &entry : provenance.params.all())
    manifest.params[entry.info.name] = std::visit(Spelling(), Params::value_of(entry));
  for (const auto &[name, array] : items) {
    Manifest::Field &field = manifest.fields.emplace_back();
    field.name = name;
    field.element = array->element;
    for (int dim = 0; dim < array->rank; ++dim) {
      const Axis &axis = domain.axis(*array, dim);
      const Points points = array->dims[dim].points;
      field.axes.push_back(axis.name + (points == Points::half ? "+1/2" : ""));
      field.shape.push_back(axis.count(points));
      manifest.axes[axis.name] = {kind_name(axis.kind), axis.size(),
                                  axis.coordinate(Points::whole, 0),
                                  axis.coordinate(Points::whole, axis.size() - 1)};
    }
  }
  return manifest;
}

std::vector<std::string> misfits(const Manifest &saved, const Manifest &present) {
  std::vector<std::string> found;
  for (const auto &[name, axis] : present.axes)
    if (saved.axes.contains(name))
      if (const std::optional<std::string> how = misfit(name, saved.axes.at(name), axis))
        found.push_back(*how);
  for (const Manifest::Field &field : present.fields) {
    const Manifest::Field *known = saved.find(field.name);
    if (is_clock(field.name))
      continue;
    if (!known)
      found.push_back(fmt::format("field '{}' is not in the checkpoint", field.name));
    else if (declaration_of(*known) != declaration_of(field))
      found.push_back(difference(fmt::format("field '{}' is", field.name), declaration_of(*known),
                                 declaration_of(field)));
  }
  for (const Manifest::Field &field : saved.fields)
    if (!is_clock(field.name) && !present.find(field.name))
      found.push_back(
          fmt::format("field '{}' is in the checkpoint, but not in the spec", field.name));
  return found;
}

std::vector<std::string> changes(const Manifest &saved, const Manifest &present) {
  std::vector<std::string> found;
  for (const auto &[name, value] : present.params)
    if (const auto known = saved.params.find(name); known == saved.params.end())
      found.push_back(fmt::format("param '{}' is new, and is {}", name, value));
    else if (known->second != value)
      found.push_back(
          fmt::format("param '{}' has changed from {} to {}", name, known->second, value));
  // Older programs saved the spec without its imports.
  if (saved.spec != present.spec && !present.spec.starts_with(saved.spec + "\n# Imported: "))
    found.emplace_back("the text of the spec has changed");
  return found;
}

} // namespace fusion
