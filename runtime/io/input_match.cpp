#include "io/input_match.h"

#include "core/elements.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numbers>
#include <numeric>

namespace fusion::input {
namespace {

using hdf5::Failure;

/// A point that is off one of the file's by less than this part of a cell is that point, rounded.
constexpr double same_point = 1e-10;

bool is_modes(AxisKind kind) { return kind == AxisKind::modes || kind == AxisKind::half_modes; }

/// The points of an array along one of its dimensions.
struct Target {
  const Axis &axis;
  Points points;
  Interval owned;

  Index count() const { return axis.count(points); }
};

template <class TapAt>
std::vector<Tap> taps_for(const Target &target, TapAt tap_at) {
  std::vector<Tap> taps;
  bool same = true;
  for (Index index = target.owned.begin; index < target.owned.end; ++index) {
    const Tap tap = taps.emplace_back(tap_at(index));
    same &= tap.low == index && tap.high == index;
  }
  return same ? std::vector<Tap>() : taps;
}

Tap tap_of_number(const std::vector<double> &numbers, Index number) {
  const auto found = std::ranges::lower_bound(numbers, static_cast<double>(number));
  const bool has = found != numbers.end() && *found == static_cast<double>(number);
  const Index point = has ? found - numbers.begin() : absent;
  return {point, point, 0};
}

std::vector<Tap> by_index(const Scale &scale, const Target &target) {
  return taps_for(target, [&](Index index) {
    const Tap tap = tap_of_number(scale.points, index);
    if (tap.low == absent)
      throw Failure(fmt::format("its range '{}' lacks the index {} of '{}', and nothing lies "
                                "between or beyond indices",
                                scale.name, index, target.axis.name));
    return tap;
  });
}

/// A scale holds wavenumbers. Without the length of their box, the step between them is taken for
/// that of one mode, unless a stride would explain it.
std::vector<double> mode_numbers(const Scale &scale, const Axis &axis) {
  std::vector<double> numbers = scale.points;
  const auto is_whole = [](double number) { return std::abs(number - std::round(number)) < 1e-6; };
  double unit = axis.spacing();
  if (scale.period > 0) {
    unit = 2 * std::numbers::pi / scale.period;
  } else if (numbers.size() > 1) {
    unit = (numbers.back() - numbers.front()) / static_cast<double>(numbers.size() - 1);
    if (const double stride = unit / axis.spacing();
        scale.may_be_strided && stride > 1.5 && is_whole(stride))
      unit = axis.spacing();
  }
  for (double &number : numbers) {
    if (!is_whole(number / unit))
      throw Failure(fmt::format("its scale '{}' does not hold the wavenumbers of modes, as '{}' "
                                "needs",
                                scale.name, axis.name));
    number = std::round(number / unit);
  }
  return numbers;
}

std::vector<Tap> by_mode(const Scale &scale, const Target &target) {
  const Axis &axis = target.axis;
  const std::vector<double> numbers = mode_numbers(scale, axis);
  const bool is_half =
      scale.kind ? scale.kind == AxisKind::half_modes : numbers.front() == 0 && numbers.back() > 0;
  if (is_half && axis.mode(0) < 0)
    throw Failure(fmt::format("its scale '{}' has half_modes, whose negative modes are not zero, "
                              "but '{}' needs them; read it along half_modes, and take 'ifft'",
                              scale.name, axis.name));
  return taps_for(target, [&](Index index) { return tap_of_number(numbers, axis.mode(index)); });
}

std::vector<Tap> by_coordinate(const Scale &scale, const Target &target, Element element) {
  const double period = period_of(scale, &target.axis);
  return taps_for(target, [&](Index index) -> Tap {
    const Tap tap = locate(scale.points, period, target.axis.coordinate(target.points, index));
    if (tap.share < same_point)
      return {tap.low, tap.low, 0};
    if (tap.share > 1 - same_point)
      return {tap.high, tap.high, 0};
    if (element == Element::integer)
      throw Failure(fmt::format("points of '{}' lie between those of its scale '{}', and ints "
                                "cannot be interpolated; write 'round(read(...))'",
                                target.axis.name, scale.name));
    return tap;
  });
}

std::vector<Tap> regrid(const Scale &scale, const Target &target, Element element) {
  const Axis &axis = target.axis;
  const bool from_range = scale.kind ? scale.kind == AxisKind::range : scale.has_ints;
  const bool to_range = axis.kind == AxisKind::range;
  if (scale.falls)
    throw Failure(fmt::format("its scale '{}' falls, as none of fusionc's does", scale.name));
  if (from_range && to_range)
    return by_index(scale, target);
  if (from_range || to_range) {
    if (std::ssize(scale.points) == target.count())
      return {};
    throw Failure(fmt::format("its scale '{}' has {} and '{}' has {}, but only one of them is a "
                              "range, so they cannot be matched",
                              scale.name, counted(std::ssize(scale.points), "point"), axis.name,
                              target.count()));
  }
  if (has_modes(scale, &axis) != is_modes(axis.kind))
    throw Failure(fmt::format("only one of its scale '{}' and the axis '{}' has modes; read it "
                              "along an axis of its own kind, and take 'fft' or 'ifft'",
                              scale.name, axis.name));
  return is_modes(axis.kind) ? by_mode(scale, target) : by_coordinate(scale, target, element);
}

/// For each scale, the dimension of the array. Names decide if they all match, and else the order.
std::vector<int> pair_up(const std::vector<std::string> &scales,
                         const std::vector<std::string> &axes) {
  std::vector<int> in_order(axes.size()), by_name;
  std::iota(in_order.begin(), in_order.end(), 0);
  for (const std::string &scale : scales)
    by_name.push_back(find_namesake(scale, axes));
  if (std::ranges::is_permutation(by_name, in_order))
    return by_name;
  for (const int dim : in_order)
    if (by_name[dim] >= 0 && by_name[dim] != dim)
      throw Failure(fmt::format("it lies along ({}) and is read along ({}), so its names and its "
                                "order disagree; name the axes in its order, or read at positions",
                                join(scales, ", "), join(axes, ", ")));
  return in_order;
}

[[noreturn]] void refuse_shape(const Dataset &dataset, const std::vector<Target> &targets) {
  std::vector<Index> shape;
  std::vector<std::string> axes;
  for (const Target &target : targets) {
    shape.push_back(target.count());
    axes.push_back(target.axis.name + (target.points == Points::half ? "+1/2" : ""));
  }
  throw Failure(fmt::format("it has shape {}{}, but [{}] has shape {}", show_shape(dataset.shape),
                            dataset.has_records() ? " with its records first" : "",
                            join(axes, ", "), show_shape(shape)));
}

} // namespace

std::vector<Match> match(const Dataset &dataset, const Domain &domain, const Array &array) {
  std::vector<Target> targets;
  std::vector<std::string> axes, scales;
  for (int dim = 0; dim < array.rank; ++dim) {
    targets.push_back({domain.axis(array, dim), array.dims[dim].points, array.owned[dim]});
    axes.push_back(targets.back().axis.name);
  }
  if (dataset.rank() != array.rank)
    refuse_shape(dataset, targets);
  for (int dim = 0; dim < array.rank; ++dim) {
    const auto names = dataset.is_state() ? dataset.scale_names(dim) : std::vector<std::string>();
    scales.push_back(names.empty() ? "" : names.front());
  }
  std::vector<Match> matches;
  for (const int dim : pair_up(scales, axes)) {
    const int own = static_cast<int>(matches.size());
    Match &match = matches.emplace_back(Match{dim});
    if (!scales[own].empty())
      match.taps = regrid(dataset.scale(own, scales[own]), targets[dim], widened(array.element));
    else if (dataset.shape[own] != targets[dim].count())
      refuse_shape(dataset, targets);
  }
  return matches;
}

int find_namesake(const std::string &scale, const std::vector<std::string> &names) {
  auto found = std::ranges::find(names, scale);
  if (found == names.end())
    found = std::ranges::find(names, scale, [](const std::string &name) { return name + "_half"; });
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

double period_of(const Scale &scale, const Axis *axis) {
  if (scale.kind)
    return scale.kind == AxisKind::periodic ? scale.period : 0;
  // No output that lacks kinds is strided, so one more step completes its period.
  const auto count = static_cast<double>(scale.points.size());
  const double span = scale.points.back() - scale.points.front();
  return axis && axis->wraps() && count > 1 ? span * count / (count - 1) : 0;
}

bool has_modes(const Scale &scale, const Axis *axis) {
  return scale.kind ? is_modes(*scale.kind) : axis && is_modes(axis->kind);
}

} // namespace fusion::input
