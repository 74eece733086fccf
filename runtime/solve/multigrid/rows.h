// Values on a mesh, reached through a table of rows.
#pragma once

#include "solve/multigrid/arena.h"
#include "solve/multigrid/mesh.h"

namespace fusion::solve::multigrid {

/// Which slices of one table fill which of another, on the ranks of a team.
class Route {
public:
  Route() = default;
  /// A rank's slice `i`, if `wanted` lists it, comes from slice `i - shift` on the mesh `from`.
  Route(const Mesh &from, const std::function<std::vector<Index>(int rank)> &wanted, Index shift);

  bool empty() const { return sends.empty() && receives.empty(); }

private:
  friend class Table;

  struct Leg {
    int rank;
    Index source, target;
  };
  std::vector<Leg> sends, receives; ///< A copy within this rank is among those received.
  Communicator *team = nullptr;
};

/// This rank's rows, and *ghost* slices beside them. Rows past an end are those at the other end,
/// or zeros. Rows that are alike may be one memory, so constant coefficients stay in the cache.
class Table {
public:
  Table() = default;
  /// Each row has `bytes`, and room for a vector before them. `depth` is that of the ghosts.
  Table(Arena &arena, const Mesh &mesh, Index bytes, int depth);

  /// Gives every row zeros of its own.
  void allocate();
  /// Collective. `fill` is given each row as zeros, on any thread. Ends with an exchange.
  void build(const std::function<void(Index i, Index j, std::byte *row)> &fill);

  bool has_ghosts() const { return !ghosts.empty(); }
  /// Collective. Renews the ghosts.
  void exchange() { take(*this, ghosts); }
  /// Collective. The slices that it fills must have memory of their own.
  void take(const Table &from, const Route &route);
  /// The memory that a slice adds to that of the one before, if this rank has both.
  std::span<const std::byte> news_of(Index slice) const;
  /// Of a table that was allocated.
  void clear(Index slice) const;
  /// From one row to the next, and from one slice to the next, in such a table.
  Index row_bytes() const { return stride; }
  Index slice_bytes() const { return width * stride; }

protected:
  std::byte *const *place(Index i, Index j) const { return &rows[number(i, j)]; }

private:
  Index number(Index i, Index j) const {
    return (i - slab.begin + depth) * pitch + (width > 1 ? j + margin : 0);
  }
  std::byte *start_of(Index slice) const;
  /// Lays a slice's rows one after another.
  void house(Index slice, std::byte *start);
  void wrap_rows(Index slice);
  void pack(Index slice, std::byte *to) const;

  Arena *arena = nullptr;
  Interval slab{};
  Index width = 0, pitch = 0; ///< The rows in a slice, without and with the margins.
  Index points_in_slice = 0;
  Index stride = 0;
  int depth = 0;
  bool wraps = false, is_allocated = false;
  std::vector<std::byte *> rows;
  Route ghosts;
  std::vector<MPI_Request> requests;
};

template <class T>
class Rows : public Table {
public:
  Rows() = default;
  Rows(Arena &arena, const Mesh &mesh, Index elements, int depth)
      : Table(arena, mesh, elements * Index{sizeof(T)}, depth) {}

  /// Zeros at the points of a mesh, with ghosts if its neighbours are to be read.
  static Rows vector(Arena &arena, const Mesh &mesh, bool has_ghosts) {
    Rows rows(arena, mesh, mesh.line(), has_ghosts);
    rows.allocate();
    return rows;
  }

  /// The table, from which a `Slot` counts.
  T *const *around(Index i, Index j) const { return reinterpret_cast<T *const *>(place(i, j)); }
  T *operator()(Index i, Index j) const { return reinterpret_cast<T *>(*place(i, j)); }

  template <class Fill>
  void build(const Fill &fill) {
    Table::build([&](Index i, Index j, std::byte *row) { fill(i, j, reinterpret_cast<T *>(row)); });
  }
};

} // namespace fusion::solve::multigrid
