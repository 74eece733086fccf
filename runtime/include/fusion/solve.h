// Linear systems: one description of an operator, which every method accepts.
//
// Each unknown has a row at each of its points that is on no Dirichlet wall and that its mask
// admits: a *solved* point. A row is a sum of terms, each a coefficient times a *source*: an
// unknown at a fixed offset, or a *link*. A link is again a sum of terms, which is then summed,
// picked from or filtered along some axes. All that is known, boundary values and the points with
// no row included, has gone into the right side, so in the operator those count as zero.
//
// Coefficients, masks, indices and multipliers are *inputs*: arrays, named by their place in the
// list that `set_operator` is given. Each has some of the axes of its user, in any order, and
// broadcasts along the others; one with no axes is a scalar. Only its owned points hold values.
#pragma once

#include "fusion/sweep.h"

namespace fusion {

enum class Method : std::uint8_t {
  spectral,
  banded,
  multigrid,
  direct,
  petsc,
  lowrank,
  bddc,
  fetidp,
  response,
};

/// In place of an input's number.
constexpr int no_input = -1;

struct TermShape {
  Text name;  ///< For messages, such as `phi[x+1]`.
  int source; ///< The unknowns are numbered from 0, and the links follow them.
  /// For an unknown, one for each of its dimensions: the slots from the present point's index along
  /// that axis to the one that is read, which may be a ghost. A link is read in place, and has
  /// none.
  Items<Index> offsets;
  /// Real or complex. Where it is zero the term is absent, whatever its source holds. At points
  /// that no row reaches it may be anything, NaN included.
  int coefficient;
};

struct OperatorDim {
  int axis;
  Points points;
  Rule low_rule, high_rule; ///< `none` in a link.
};

/// An unknown and its rows. Its mask, its terms' coefficients and its right side share its layout.
struct UnknownShape {
  Text name;
  Element element; ///< `real` or `complex`. The rows of a real unknown reach no complex one.
  int layout;
  Items<OperatorDim> dims; ///< In the order of its array's. A scalar has none.
  int mask;                ///< A boolean input, or `no_input` for true.
  Items<TermShape> terms;
};

enum class LinkKind : std::uint8_t { sum, pick, filter };

/// Its terms are evaluated at the point of the term that reads it, with new indices along `axes`.
/// Its inputs may have any layout.
struct LinkShape {
  LinkKind kind;
  /// A real filter gives the real part, so its multiplier acts as `(M(m) + conj(M(-m)))/2`.
  Element element;
  Items<OperatorDim> dims; ///< Those of its terms, `axes` included.
  Items<int> axes;
  /// For `pick`, the integer index along each of `axes`, at the reader's point; it wraps, or else
  /// is clamped. For `filter`, the multiplier, which has all of `modes` and some other `dims`.
  Items<int> inputs;
  Items<int> modes;       ///< For `filter`, the mode axis of each of `axes`.
  Items<TermShape> terms; ///< They read only unknowns and earlier links.
  /// If not zero, this is a `pick` that moves so far along a linked axis. `axes` are that and its
  /// partner, a third input is the twist, and the one term has a coefficient of 1.
  Index steps = 0;
};

enum class Coupling : std::uint8_t {
  none,   ///< A batch of separate systems. Every unknown has the axis, at one location.
  shifts, ///< Every unknown has the axis, and only offsets couple its points.
  dense,  ///< A link acts along it, or some unknown lacks it.
};

/// What the compiler has found out about an axis that some unknown has.
struct SystemAxis {
  int axis;
  Coupling coupling;
  /// It is periodic and coupled, every unknown has it, no input has it, and nothing picks along it.
  /// A Fourier transform then separates its modes.
  bool circulant;
};

/// A method that cannot take the equation, and why, as the end of a sentence that names a term.
struct Misfit {
  Method method;
  Text reason;
};

struct SystemShape {
  Items<UnknownShape> unknowns;
  Items<LinkShape> links;
  Items<SystemAxis> axes;
  /// To be tried in turn. Unless they are `automatic`, the first gives way only if it is a misfit.
  Items<Method> methods;
  bool automatic;
  Items<Misfit> misfits; ///< Every other method may take it.
  Items<int> kept = {};  ///< The unknowns that `response` names.
};

/// The arguments of the spec's method. `unset` leaves one to the method, as does a null text.
struct MethodArguments {
  /// No mistake in a spec is likely to give it.
  static constexpr int unset = -1234567891;

  double rtol;
  Index max_iterations;
  double eps;   ///< Of `lowrank`.
  Text krylov;  ///< Of `multigrid`: "cg", "gmres" or "none".
  Text options; ///< Of `petsc`.
};

class Domain;

/// One equation, which several places in a program may solve. Its calls are collective, and a
/// failure stops the run.
class Solver {
public:
  virtual ~Solver() = default;

  /// Before the first `solve`, and whenever an input or an argument may have changed. The arrays
  /// are only lent, and have the same geometry at every call.
  virtual void set_operator(Items<const Array *> inputs, const MethodArguments &arguments) = 0;

  /// Sets the solved points that this rank owns, from whose present values an iteration starts, and
  /// leaves the others alone. Each right side has its unknown's dimensions and element, but not its
  /// strides or precision, and may hold anything where there is no row. Ranks that hold copies of a
  /// point get the same bits.
  virtual void solve(Items<Array *> unknowns, Items<const Array *> right_sides) = 0;

  /// Both at once, as a step of `Slices`, for one real unknown with no mask whose terms reach at
  /// most one point along one axis, which has ends. The tile has the unknown's dimensions.
  virtual void solve_lines(const Tile &tile, Items<const Array *> inputs, const Array &unknown,
                           const Array &right_side) = 0;
  /// Whether any thread may call `solve_lines` on any lines, until `conclude_lines`. If not, it is
  /// called once, collectively, and takes all of them.
  virtual bool takes_slices(Domain &domain) = 0;
  virtual void conclude_lines() = 0;
};

/// Comes before `Context::allocate`. `repeats` says that it runs in a loop.
Solver &declare_solver(Context &context, const SystemShape &shape, bool repeats, Site site);

} // namespace fusion
