#include "run/arrays.h"

#include "core/error.h"
#include "core/strided.h"
#include "core/text.h"

#include <fmt/format.h>
#include <utility>

namespace fusion {
namespace {

/// Beyond any machine, and far enough from overflow that strides and offsets are exact.
constexpr double most_bytes = 0x1p50;

void require_addressable(const Array &array) {
  auto bytes = static_cast<double>(bytes_of(array.element));
  for (int dim = 0; dim < array.rank; ++dim)
    bytes *= static_cast<double>(array.window[dim].size());
  if (bytes > most_bytes)
    throw Error(fmt::format("'{}' would take {} of memory on one rank; use smaller sizes",
                            array.name, show_bytes(bytes)));
}

/// Sharing a smaller constant would save little, and each costs a window.
constexpr Index fewest_shared_bytes = 256 << 10;

/// Puts the first element of the window at `start`.
void settle(Array &array, std::byte *start) {
  array.origin = start;
  array.origin = start - (View(array).at(array.rank, array.window) - start);
}

} // namespace

Array &Arrays::declare(Text name, Element element, int layout, Items<Dim> dims, Lifetime lifetime) {
  if (dims.size() > max_rank)
    throw Error(fmt::format("'{}' has {} axes; the most is {}", name, dims.size(), max_rank));
  Array &array = arrays.emplace_back();
  array.name = name;
  array.element = element;
  array.layout = layout;
  array.rank = static_cast<int>(dims.size());
  std::ranges::copy(dims, array.dims);
  homeless.push_back({&array, lifetime});
  return array;
}

Array &Arrays::allocate_like(const Array &model, int threads) {
  Array &array = arrays.emplace_back(model);
  homeless.push_back({&array, forever});
  allocate(threads);
  return array;
}

Array &Arrays::reordered(const Array &array, const std::vector<int> &axes) {
  Array &view = reorderings[{&array, axes}] = array;
  for (int dim = 0; dim < array.rank; ++dim) {
    const int own = dim_along(array, axes[dim]);
    view.dims[dim] = array.dims[own];
    view.slots[dim] = array.slots[own];
    view.owned[dim] = array.owned[own];
    view.window[dim] = array.window[own];
    view.strides[dim] = array.strides[own];
  }
  return view;
}

const Array *Arrays::eldest(const Array *array) const {
  const auto found = elders.find(array);
  return found == elders.end() ? array : found->second;
}

void Arrays::swap(Array &a, Array &b) {
  const Array *first = eldest(&a), *second = eldest(&b);
  void *const first_origin = a.origin, *const second_origin = b.origin;
  a.origin = second_origin;
  b.origin = first_origin;
  for (const auto &[twin, elder] : elders)
    if (elder == first || elder == second)
      twin->origin = elder->origin = elder == first ? second_origin : first_origin;
}

void Arrays::find_twins() {
  for (auto [elder, younger] : std::exchange(pairs, {})) {
    if (!domain.deals_alike(*elder, *younger))
      continue;
    for (Array **array : {&elder, &younger})
      if (elders.contains(*array))
        *array = elders[*array];
    const auto waiting = [&](const Array *array) {
      return std::ranges::find(homeless, array, &Tenant::array);
    };
    if (waiting(younger) == homeless.end())
      std::swap(elder, younger);
    if (elder == younger || waiting(younger) == homeless.end() || lodgers.contains(elder))
      continue;
    if (const auto tenant = waiting(elder); tenant != homeless.end())
      tenant->lifetime = joined(tenant->lifetime, waiting(younger)->lifetime);
    homeless.erase(waiting(younger));
    for (auto &[twin, its_elder] : elders)
      if (its_elder == younger)
        its_elder = elder;
    elders[younger] = elder;
  }
}

bool Arrays::share(Array &array) {
  const ProcessGrid &grid = domain.grid(array.layout);
  const AxisList split = domain.split_axes(array);
  const int shares = grid.group_size(split);
  Communicator &ranks = domain.communicator();
  if (shares == ranks.size() ||
      volume(array.rank, domain.whole(array)) / shares * bytes_of(array.element) <
          fewest_shared_bytes)
    return false;
  const Communicator &node = lanes.of(ranks).nodes.within;
  Communicator holders(node, ranks.rank() - grid.first_of_group(split, ranks.rank()));
  const Tenant tenant = {&array, constant};
  const Placement placement = place({&tenant, 1}, 1);
  if (node.most(!can_share(placement.bytes * (node.size() / holders.size()))) ||
      holders.size() == 1)
    return false;
  const SharedMemory &block =
      constants.emplace_back(holders, memory, placement.bytes / holders.size() + 1);
  settle(array, block.data() + placement.offsets[0]);
  return true;
}

void Arrays::allocate(int threads) {
  Communicator &ranks = domain.communicator();
  const auto newcomers = std::ranges::subrange(arrays.end() - std::ssize(homeless), arrays.end());
  ranks.together([&] {
    for (Array &array : newcomers) {
      domain.deal(array);
      require_addressable(array);
      choose_strides(array);
    }
  });
  find_twins();
  std::vector<Tenant> tenants;
  for (const Tenant &tenant : std::exchange(homeless, {}))
    if (tenant.lifetime.first != constant.first || !share(*tenant.array))
      tenants.push_back(tenant);
  ranks.together([&] {
    const Placement placement = place(tenants, threads);
    std::byte *block = memory.reserve(placement.bytes);
    for (std::size_t i = 0; i < tenants.size(); ++i) {
      Array &array = *tenants[i].array;
      settle(array, block + placement.offsets[i]);
      if (!memory.only_promises())
        first_touch(block + placement.offsets[i], span_of(array) * bytes_of(array.element));
      if (tenants[i].lifetime.first >= 0)
        lodgers.insert(&array);
    }
  });
  for (const auto &[twin, elder] : elders)
    twin->origin = elder->origin;
  for (const auto &[key, view] : reorderings)
    reordered(*key.first, key.second);
}

} // namespace fusion
