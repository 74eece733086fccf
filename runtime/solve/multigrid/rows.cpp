#include "solve/multigrid/rows.h"

#include "solve/multigrid/sweep.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace fusion::solve::multigrid {
namespace {

/// The bytes before each row, and the multiple to which it is padded.
constexpr Index lead = 32;

std::vector<Index> ghosts_of(const Mesh &mesh, int rank, int depth) {
  std::vector<Index> slices;
  const Interval slab = mesh.slab(rank);
  for (int step = 0; step < depth && !slab.empty(); ++step)
    for (const Index slice : {slab.begin - 1 - step, slab.end + step})
      if (mesh.wraps[0] || (slice >= 0 && slice < mesh.n[0]))
        slices.push_back(slice);
  return slices;
}

} // namespace

Route::Route(const Mesh &from, const std::function<std::vector<Index>(int)> &wanted, Index shift)
    : team(from.team) {
  for (int rank = 0; rank < (team ? team->size() : 1); ++rank)
    for (const Index target : wanted(rank)) {
      const Index source = modulo(target - shift, from.n[0]);
      const int holder = from.holder_of(source);
      if (rank == from.rank())
        receives.push_back({holder, source, target});
      else if (holder == from.rank())
        sends.push_back({rank, source, target});
    }
}

Table::Table(Arena &arena, const Mesh &mesh, Index bytes, int depth)
    : arena(&arena), slab(mesh.slab()), width(mesh.n[1]), pitch(mesh.pitch()),
      points_in_slice(mesh.n[1] * mesh.n[2]), stride((bytes + 2 * lead - 1) & -lead), depth(depth),
      wraps(mesh.wraps[1]),
      ghosts(mesh, [&](int rank) { return ghosts_of(mesh, rank, depth); }, 0) {
  if (slab.empty())
    return;
  rows.assign((slab.size() + 2 * depth) * pitch, arena.take(stride + 2 * lead, true) + lead);
  for (const Route::Leg &leg : ghosts.receives)
    house(leg.target, arena.take(slice_bytes() + 2 * lead, true));
}

std::byte *Table::start_of(Index slice) const { return *place(slice, 0) - lead; }

void Table::house(Index slice, std::byte *start) {
  for (Index j = 0; j < width; ++j)
    rows[number(slice, j)] = start + j * stride + lead;
  wrap_rows(slice);
}

void Table::wrap_rows(Index slice) {
  for (Index step = 0; step < margin && wraps; ++step)
    for (const Index j : {-1 - step, width + step})
      rows[number(slice, j)] = rows[number(slice, modulo(j, width))];
}

void Table::allocate() {
  is_allocated = true;
  std::byte *const start = arena->take(slab.size() * slice_bytes() + 2 * lead, true);
  for (Index i = slab.begin; i < slab.end; ++i)
    house(i, start + (i - slab.begin) * slice_bytes());
}

std::span<const std::byte> Table::news_of(Index slice) const {
  if (slice <= slab.begin || slice >= slab.end)
    return {};
  const std::byte *const first = *place(slice - 1, width - 1) + stride;
  const std::byte *const end = *place(slice, width - 1) + stride;
  return {first, static_cast<std::size_t>(std::clamp<Index>(end - first, 0, slice_bytes()))};
}

void Table::clear(Index slice) const { std::memset(start_of(slice), 0, slice_bytes()); }

void Table::build(const std::function<void(Index, Index, std::byte *)> &fill) {
  std::byte *const start = arena->take(slab.size() * slice_bytes() + 2 * lead, false);
  share(slab, points_in_slice, [&](Interval piece) {
    std::byte *next = start + (piece.begin - slab.begin) * slice_bytes() + lead;
    for (Index i = piece.begin; i < piece.end; ++i) {
      for (Index j = 0; j < width; ++j) {
        std::memset(next - lead, 0, stride);
        fill(i, j, next);
        const auto repeats = [&](Index back_i, Index back_j) {
          std::byte *const earlier = rows[number(i, j)] = *place(i - back_i, j - back_j);
          return std::memcmp(earlier - lead, next - lead, stride) == 0;
        };
        if (!(j > 0 && repeats(0, 1)) && !(i > piece.begin && repeats(1, 0)))
          rows[number(i, j)] = std::exchange(next, next + stride);
      }
      wrap_rows(i);
    }
  });
  exchange();
}

void Table::pack(Index slice, std::byte *to) const {
  for (Index j = 0; j < width; ++j)
    std::memcpy(to + j * stride, *place(slice, j) - lead, stride);
}

void Table::take(const Table &from, const Route &route) {
  const std::size_t bytes = slice_bytes();
  const int own = route.team ? route.team->rank() : 0;
  for (const Route::Leg &leg : route.receives)
    if (leg.rank != own)
      route.team->receive({start_of(leg.target), bytes}, leg.rank, 0, requests);
  std::byte *packed =
      from.is_allocated ? nullptr : scratch_bytes(Use::set_up, route.sends.size() * bytes);
  for (const Route::Leg &leg : route.sends) {
    if (packed)
      from.pack(leg.source, packed);
    const std::byte *data =
        packed ? std::exchange(packed, packed + bytes) : from.start_of(leg.source);
    route.team->send({data, bytes}, leg.rank, 0, requests);
  }
  for (const Route::Leg &leg : route.receives)
    if (leg.rank == own)
      from.pack(leg.source, start_of(leg.target));
  Communicator::wait(requests);
}

} // namespace fusion::solve::multigrid
