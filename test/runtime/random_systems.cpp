#include "random_systems.h"

namespace fusion::solve {
namespace {

constexpr Text names[] = {"a", "b", "c", "d", "e", "f", "g"};

bool has(const std::vector<OperatorDim> &dims, int axis) {
  return std::ranges::count(dims, axis, &OperatorDim::axis) > 0;
}

/// Deals each prime factor of the ranks to one of the first `axes`, in both layouts.
Options random_split(int seed, int axes, int ranks) {
  std::mt19937 random(seed);
  Options options;
  for (const Text layout : {"home", "away"}) {
    std::vector<int> parts(axes, 1);
    for (int rest = ranks, prime = 2; rest > 1; ++prime)
      for (; rest % prime == 0; rest /= prime)
        parts[random() % axes] *= prime;
    std::vector<std::string> sides(axes);
    for (int axis = 0; axis < axes; ++axis)
      sides[axis] = fmt::format("{}:{}", names[axis], parts[axis]);
    options.wishes.splits.push_back(fmt::format("{}={}", layout, fmt::join(sides, ",")));
  }
  return options;
}

} // namespace

RandomSystem::RandomSystem(int seed, Method method, const std::shared_ptr<Communicator> &ranks)
    : TestSystem(random_split(seed, method == Method::spectral ? 7 : 5, ranks->size()), ranks),
      random(seed) {
  const bool modal = method == Method::spectral;
  for (const auto &[role, most] : {std::pair(Role::line, 11),
                                   {Role::block, 3},
                                   {Role::block, 2},
                                   {Role::batch, modal ? 3 : 9},
                                   {Role::batch, modal ? 2 : 5},
                                   {Role::circulant, 6},
                                   {Role::circulant, 4}})
    if (modal || role != Role::circulant)
      add_axis(names[roles.size()], role, most);
  for (int base = 0; base < std::ssize(roles); ++base)
    mode_axes.push_back(roles[base] == Role::circulant ? modes("mode", base) : -1);
  for (int i = 0; i < 2; ++i)
    modal ? layout({0, 1, 2, 3, 4, 5, 6}) : layout({0, 1, 2, 3, 4});

  const bool is_complex = one_in(3);
  for (int count = one_in(2) ? 1 : 2 + below(2); std::ssize(unknowns) < count;)
    add_unknown(names[unknowns.size()],
                is_complex && (unknowns.empty() || one_in(2)) ? Element::complex : Element::real);
  for (int u = 0; u < std::ssize(unknowns); ++u) {
    const Dims dims = system.unknowns[u].dims;
    input_layout = system.unknowns[u].layout;
    const Element element = one_in(2) ? system.unknowns[u].element : Element::real;
    term(u, u, std::vector<Index>(dims.size()), coefficient(dims, element, 1, one_in(3) ? 0 : 4));
    for (int count = below(5); count > 0; --count)
      add_read(u, dims, element);
    if (one_in(4))
      system.unknowns[u].mask = input(
          some_of(dims),
          [flags = noise(seed)](const Point &p) { return 1.0 * (flags(p).real() < 0.6); },
          Element::boolean, input_layout);
  }
  finish();
}

int RandomSystem::seeds() {
  const char *given = std::getenv("FUSION_TEST_SYSTEMS");
  return given ? std::stoi(given) : 40;
}

void RandomSystem::expect_stable(const Outcome &outcome) const {
  double largest = 1;
  for (int u = 0; u < std::ssize(unknowns); ++u)
    for (const Number value : solution(u))
      largest = std::max(largest, std::abs(value));
  EXPECT_LT(residual(), 1e-14 * largest);
  EXPECT_LT(outcome.residual.value(), 1e-11 * largest);
}

void RandomSystem::add_axis(Text name, Role role, int most_points) {
  constexpr AxisKind kinds[] = {AxisKind::periodic, AxisKind::nodes, AxisKind::cells,
                                AxisKind::range};
  const AxisKind kind = role == Role::circulant ? AxisKind::periodic : kinds[below(4)];
  axis(name, kind, 1 + below(most_points) + (kind == AxisKind::nodes));
  roles.push_back(role);
  is_in_inputs.push_back(role != Role::circulant && !one_in(3));
}

void RandomSystem::add_unknown(Text name, Element element) {
  constexpr Rule rules[] = {Rule::dirichlet, Rule::neumann, Rule::value};
  Dims dims;
  for (int number = 0; number < std::ssize(roles); ++number) {
    const Role role = roles[number];
    if (role == Role::block ? one_in(2)
        : unknowns.empty()  ? one_in(role == Role::line ? 5 : 3)
                            : !has(system.unknowns[0].dims, number))
      continue;
    const Axis &own = system.axis(number);
    const bool is_half =
        own.kind != AxisKind::range && role != Role::batch && role != Role::block && one_in(3);
    const auto rule = [&] { return own.has_walls() ? rules[below(3)] : Rule::none; };
    const Rule low = rule(), high = rule();
    dims.push_back(along(number, low, high, is_half ? Points::half : Points::whole));
  }
  shuffle(dims);
  unknown(name, dims, element, one_in(6) ? below(3) - 1 : 0);
}

RandomSystem::Dims RandomSystem::some_of(const Dims &dims) {
  Dims some;
  for (const OperatorDim &dim : dims)
    if (is_in_inputs[dim.axis] && !one_in(4))
      some.push_back(dim);
  shuffle(some);
  return some;
}

int RandomSystem::coefficient(const Dims &dims, Element element, double scale, double mean) {
  return input(
      some_of(dims),
      [=, values = noise(below(1000))](const Point &p) { return mean + scale * values(p); },
      element, input_layout);
}

std::vector<Index> RandomSystem::offsets_into(int source) {
  std::vector<Index> offsets;
  for (const OperatorDim &dim : system.unknowns[source].dims)
    offsets.push_back(roles[dim.axis] == Role::batch || one_in(3) ? 0
                      : one_in(4)                                 ? below(7) - 3
                                                                  : below(3) - 1);
  return offsets;
}

void RandomSystem::add_read(int reader, const Dims &dims, Element element) {
  int source = below(static_cast<int>(unknowns.size()));
  if (system.unknowns[source].element > system.unknowns[reader].element)
    source = reader;
  const Term read = read_of(source, dims, element, 1);
  term(reader, read.source, read.offsets, read.coefficient);
  input_layout = system.unknowns[reader].layout;
}

/// Reads an unknown, through as many links as it takes to reach its axes, and perhaps more.
Term RandomSystem::read_of(int source, const Dims &dims, Element element, double scale) {
  Dims lacked, optional;
  for (const OperatorDim &dim : system.unknowns[source].dims)
    if (!has(dims, dim.axis))
      lacked.push_back(dim);
    else if (roles[dim.axis] == Role::block || roles[dim.axis] == Role::circulant)
      optional.push_back(dim);
  const int weight = coefficient(dims, element, scale);
  if (lacked.empty() && (optional.empty() || !one_in(3)))
    return {"", source, offsets_into(source), weight};

  Dims acted = lacked.empty() ? optional : lacked;
  shuffle(acted);
  const bool circulant = roles[acted[0].axis] == Role::circulant;
  const LinkKind kind = one_in(2) ? LinkKind::sum : circulant ? LinkKind::filter : LinkKind::pick;
  if (acted.size() > 1 &&
      (one_in(2) || (kind != LinkKind::sum && roles[acted[1].axis] != roles[acted[0].axis])))
    acted.resize(1);
  acted.resize(std::min<std::size_t>(acted.size(), 2));
  Dims inner = dims, spectrum;
  std::vector<int> axes, link_inputs, link_modes;
  for (const OperatorDim &dim : acted) {
    std::erase_if(inner, [&](const OperatorDim &own) { return own.axis == dim.axis; });
    inner.push_back(along(dim.axis, Rule::none, Rule::none, dim.points));
    axes.push_back(dim.axis);
    if (kind == LinkKind::pick)
      link_inputs.push_back(coefficient(dims, Element::integer, 3, 1));
    if (kind == LinkKind::filter)
      spectrum.push_back(along(link_modes.emplace_back(mode_axes[dim.axis])));
  }
  if (kind == LinkKind::filter) {
    std::ranges::copy(some_of(dims), std::back_inserter(spectrum));
    shuffle(spectrum);
    const Formula values = noise(below(1000));
    link_inputs.push_back(input(spectrum, values, one_in(2) ? Element::real : Element::complex));
  }
  input_layout = below(3) - 1;
  const Term read = read_of(source, inner, element, kind == LinkKind::sum ? 0.3 : 1);
  const int own = link(kind, inner, axes, link_inputs, link_modes,
                       std::max(element, system.unknowns[source].element));
  term(own, read.source, read.offsets, read.coefficient);
  return {"", own, {}, weight};
}

} // namespace fusion::solve
