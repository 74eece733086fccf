#include "host/fields.h"

#include "comm/shares.h"
#include "core/error.h"
#include "core/text.h"

#include <fmt/format.h>
#include <numeric>
#include <ranges>

namespace fusion::host {
namespace {

static_assert(FUSION_MAX_RANK == max_rank);

/// In the order of the host's types.
constexpr std::array elements = {Element::real, Element::complex, Element::integer, Element::single,
                                 Element::single_complex};
constexpr std::size_t most_exchanges = 64;

Text kind_of(Element element) {
  if (element == Element::integer)
    return "integer";
  return widened(element) == Element::real ? "real" : "complex";
}

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> text, Arguments &&...arguments) {
  throw usage_error(fmt::format(text, std::forward<Arguments>(arguments)...));
}

} // namespace

void Fields::lend(std::span<const OutputItem> items) {
  for (const OutputItem &item : items.subspan(fields.size())) {
    std::vector<std::string> axes(item.array->rank);
    for (int dim = 0; dim < item.array->rank; ++dim)
      axes[dim] = run.domain.axis(*item.array, dim).name;
    fields.push_back({item.name, join(axes, ",")});
  }
  for (std::size_t i = 0; i < items.size(); ++i)
    fields[i].array = items[i].array;
}

Fields::Field &Fields::find(std::string_view name) {
  if (const auto found = std::ranges::find(fields, name, &Field::name); found != fields.end())
    return *found;
  std::vector<std::string> names(fields.size());
  std::ranges::transform(fields, names.begin(), &Field::name);
  refuse("there is no field '{}'{}", name, suggest(name, names));
}

fusion_array Fields::view(Text name, bool writes) {
  Field &field = find(normalised(name));
  const Array &array = *field.array;
  field.is_written |= writes;
  fusion_array result{};
  result.data = View(array).at(array.rank, array.owned);
  result.type = static_cast<int>(std::ranges::find(elements, array.element) - elements.begin()) + 1;
  result.rank = array.rank;
  result.axes = field.axes.c_str();
  for (int dim = 0; dim < array.rank; ++dim) {
    result.begin[dim] = array.owned[dim].begin;
    result.count[dim] = array.owned[dim].size();
    result.strides[dim] = array.strides[dim];
    result.size[dim] = run.domain.whole(array)[dim].size();
  }
  return result;
}

fusion_array Fields::view_columns(Text name, bool writes, const fusion_array &wanted) {
  const Field &field = find(normalised(name));
  const Array &array = *field.array;
  const std::vector<int> dims = dims_of(field, wanted);
  const fusion_array own = view(name, false);
  if (own.type != wanted.type)
    refuse("'{}' is {}, but the pointer is {}", field.name, kind_of(array.element),
           kind_of(elements[wanted.type - 1]));
  std::vector<int> stored = dims;
  std::ranges::sort(stored, {}, [&](int dim) {
    return std::tuple(array.strides[dim], array.window[dim].size() > 1,
                      std::ranges::find(dims, dim));
  });
  const bool is_empty = volume(array.rank, array.owned) == 0;
  if (!is_empty && stored != dims) {
    std::vector<std::string> names(stored.size());
    std::ranges::transform(stored, names.begin(),
                           [&](int dim) { return run.domain.axis(array, dim).name; });
    refuse("in memory, '{}' has the axes ({}), the fastest first; 'get' and 'put' take any order",
           field.name, join(names, ","));
  }
  fusion_array result = view(name, writes);
  for (int place = 0; place < array.rank; ++place) {
    const int dim = dims[place];
    result.begin[place] = own.begin[dim];
    result.count[place] = own.count[dim];
    result.size[place] = is_empty || place + 1 == array.rank
                             ? own.count[dim]
                             : own.strides[dims[place + 1]] / own.strides[dim];
  }
  return result;
}

/// For each of the host's dimensions, the field's.
std::vector<int> Fields::dims_of(const Field &field, const fusion_array &given) const {
  const Array &array = *field.array;
  if (given.rank != array.rank)
    refuse("'{}' has the axes ({}), but the array has {}", field.name, field.axes,
           counted(given.rank, "dimension"));
  std::vector<int> all(array.rank), dims;
  std::iota(all.begin(), all.end(), 0);
  if (!given.axes)
    return all;
  for (const auto word : std::views::split(std::string_view(given.axes), ',')) {
    const std::string name = normalised(trim({word.begin(), word.end()}));
    const auto found = std::ranges::find_if(
        all, [&](int dim) { return run.domain.axis(array, dim).name == name; });
    dims.push_back(static_cast<int>(found - all.begin()));
  }
  if (!std::ranges::is_permutation(dims, all))
    refuse("'{}' has the axes ({}), which are not ({}) in any order", field.name, field.axes,
           given.axes);
  return dims;
}

Fields::Parcel Fields::parcel_of(const Field &field, const fusion_array *given) const {
  const Array &array = *field.array;
  if (!given || given->type < 1 || given->type > std::ssize(elements))
    refuse("the array for '{}' has no 'type'", field.name);
  const Element element = elements[given->type - 1];
  if (widened(element) != widened(array.element))
    refuse("'{}' is {}, but the array is {}", field.name, kind_of(array.element), kind_of(element));
  const std::vector<int> dims = dims_of(field, *given);
  const bool is_packed =
                 std::ranges::count(given->strides, given->strides + array.rank, 0) == array.rank,
             is_empty = std::ranges::count(given->count, given->count + array.rank, 0) > 0;
  if (!given->data && !is_empty)
    refuse("the array for '{}' has no 'data'", field.name);
  Parcel parcel = {{}, View(static_cast<std::byte *>(given->data), element, 0, {}), element};
  Index packed = 1;
  for (int own = array.rank - 1; own >= 0 && !is_empty; packed *= given->count[own--]) {
    const Index begin = given->begin[own], count = given->count[own],
                size = run.domain.whole(array)[dims[own]].size();
    if (begin < 0 || count < 0 || count > size - begin)
      refuse("'{}' has {} along '{}', but the array has {} from index {}, counting from 0",
             field.name, counted(size, "point"), run.domain.axis(array, dims[own]).name, count,
             begin);
    const Index stride = (is_packed ? packed : given->strides[own]) * bytes_of(element);
    parcel.box[dims[own]] = {begin, begin + count};
    parcel.view.strides[dims[own]] = stride;
    parcel.view.origin -= begin * stride;
  }
  return parcel;
}

Shares Fields::shares_of(const Field &field, const Box &own, bool must_be_apart) const {
  Communicator &ranks = run.ranks();
  std::vector<Box> boxes(ranks.size());
  MPI_Allgather(&own, sizeof own, MPI_BYTE, boxes.data(), sizeof own, MPI_BYTE, ranks.handle());
  ranks.together([&] {
    for (int rank = 0; rank < ranks.size() && must_be_apart; ++rank) {
      bool meets = true, is_same = true;
      for (int dim = 0; dim < field.array->rank; ++dim) {
        meets &= !intersect(own[dim], boxes[rank][dim]).empty();
        is_same &= own[dim] == boxes[rank][dim];
      }
      if (meets && !is_same)
        refuse("ranks {} and {} both put some points of '{}'; leave out ghost points", ranks.rank(),
               rank, field.name);
    }
  });
  Shares shares;
  for (const Box &box : boxes)
    shares.push_back({box});
  return shares;
}

void Fields::move(const Array &model, const Shares &targets, const View &target,
                  const Shares &sources, const View &source) {
  std::vector<Index> key = {static_cast<Index>(model.element)};
  for (const Shares *shares : {&targets, &sources})
    for (const std::vector<Box> &boxes : *shares)
      for (int dim = 0; dim < model.rank; ++dim)
        key.insert(key.end(), {boxes[0][dim].begin, boxes[0][dim].end});
  if (exchanges.size() > most_exchanges)
    exchanges.clear();
  std::unique_ptr<Exchange> &exchange = exchanges[key];
  if (!exchange)
    exchange = make_unreported_exchange(
        run.lanes, run.ranks(),
        plan_redistribution(model.rank, model.element, sources, targets, run.ranks().rank()));
  exchange->start(target, source);
  exchange->finish();
}

void Fields::copy(Text name, const fusion_array *given, bool inwards) {
  Field *field = nullptr;
  std::optional<Parcel> checked;
  run.ranks().together([&] {
    field = &find(normalised(name));
    checked = parcel_of(*field, given);
  });
  const Index number = field - fields.data();
  if (run.ranks().most(number) != -run.ranks().most(-number))
    refuse("the ranks name different fields");
  const Array &array = *field->array;
  const auto &[box, view, element] = checked.value();
  const Shares theirs = shares_of(*field, box, inwards);
  field->is_written |= inwards;
  if (array.rank == 0) {
    inwards ? convert(array.element, element, 0, box, View(array), view)
            : convert(element, array.element, 0, box, view, View(array));
    return run.ranks().broadcast(array.origin, bytes_of(array.element), 0);
  }
  const bool converts = element != array.element;
  std::vector<std::byte> room(converts ? volume(array.rank, box) * bytes_of(array.element) : 0);
  const View near = converts ? View(room.data(), array.element, array.rank, box) : view;
  if (converts && inwards)
    convert(array.element, element, array.rank, box, near, view);
  const Shares ours = owned_shares(run.domain, array);
  inwards ? move(array, ours, View(array), theirs, near)
          : move(array, theirs, near, as_sources(run.domain, array, ours), View(array));
  if (converts && !inwards)
    convert(element, array.element, array.rank, box, view, near);
}

void Fields::agree() {
  std::vector<Index> flags(fields.size());
  std::ranges::transform(fields, flags.begin(), &Field::is_written);
  run.ranks().combine(flags.data(), std::ssize(flags), Element::integer, Combiner::max);
  for (std::size_t i = 0; i < fields.size(); ++i)
    fields[i].is_written = flags[i] != 0;
}

void Fields::take(Array &target, std::string_view name) {
  Field &field = find(name);
  const Array &source = *field.array;
  field.is_written = false;
  if (target.rank == 0)
    convert(target.element, source.element, 0, {}, View(target), View(source));
  else if (&target != &source && run.ranks().most(target.origin != source.origin))
    move(target, owned_shares(run.domain, target), View(target),
         as_sources(run.domain, source, owned_shares(run.domain, source)), View(source));
}

} // namespace fusion::host
