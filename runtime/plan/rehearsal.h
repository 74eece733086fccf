// Goes through a program in one process, counting what some other number of ranks would send.
//
// The program runs as on one rank, so that its own code decides what is called and how often. Work
// on small arrays is done, within a budget, since bounds and multipliers may need it. Large arrays
// are mappings that nothing writes. Whatever would communicate is charged to a ledger.
#pragma once

#include "comm/domain.h"
#include "comm/lanes.h"
#include "plan/forecast.h"

#include <deque>
#include <map>
#include <set>

namespace fusion {

/// One place in the program that communicates.
struct Account {
  std::string name, kind;
  Site site;
  std::function<Traffic(Domain &)> count; ///< What all ranks send in one call.
  bool borrows_lane = true;               ///< It has no buffers of its own.
  std::optional<Traffic> each{};
  Traffic total{};
};

class Rehearsal {
public:
  /// Thrown through the program once nothing more is to be learnt.
  struct Enough {};

  /// `real` is the domain of the one process.
  Rehearsal(const Domain &real, int ranks, SplitWishes wishes, bool steered);

  /// Splits `imagined` as a run would. Once is enough.
  void split(const Workload &workload);

  /// Whether to do so much work on each point of some axes, which is then taken from the budget.
  bool admits(std::span<const int> axes, Index cost = 1);
  bool admits(const Array &array, Index cost = 1);
  /// Takes work from the budget, if that has enough left.
  bool affords(double additions);
  /// Notes that something over these axes has not been computed.
  void skip(std::span<const int> axes);
  /// Whether a value over these axes may be wrong, for something that was skipped.
  bool doubts(std::span<const int> axes) const;
  /// Whether a result is a single number whose arrays may have been skipped. If real or int, it is
  /// then set to 1 the first time in a step, and later to 0: so a time step that is divided by it
  /// is finite, and a loop that waits for it to be small ends.
  bool makes_up(Array &result);
  /// The same for a real that is taken from an array.
  std::optional<double> make_up(const Array &source);
  /// Whether a failed check would also fail in a run.
  bool believes_checks() const { return !blind; }
  /// Whether a number from arrays faults here just as in a run. If not, the traffic with which the
  /// ranks would look into that is left out.
  bool believes_alarm();
  /// Whether it went every way that a run would.
  bool saw_all() const;
  /// Keeps small arrays up to date in the time loop, even if they steer nothing.
  void keep_computing() { computes_steps = true; }

  Account &open_account(Account account) { return accounts.emplace_back(std::move(account)); }
  /// The account of the operation that fills `target`, which is opened if need be.
  Account &account_of(const Array &target, const Account &fresh);
  void charge(Account &account);
  /// In place of `charge`, for traffic that cannot be known.
  void leave_out(const std::string &reason);
  /// Says why the traffic is only an estimate.
  void admit_doubt(const std::string &reason);

  /// Notes that the program works on arrays of a layout.
  void use(int layout);
  /// The layouts that the time loop works in; or, if there are none, those used outside it.
  const std::set<int> &busy_layouts() const { return used[!used[1].empty()]; }

  void begin_stepping() { stepping = true; }
  void end_step(double fraction);
  void end_stepping() { stepping = false; }

  /// Fills in the steps, the traffic and the estimates.
  void settle(Forecast &forecast);
  /// About how much a rank needs for the lane that its collectives and transposes share.
  Index lane_bytes(const LanePool &pool);

  /// The axes and layouts, with the grids of the ranks that are planned for.
  Domain imagined;
  const int ranks;
  std::vector<Forecast::Supercells> supercells; ///< Of each solve along chains.

private:
  /// Counts a call of the program's, and ends a rehearsal that has made too many.
  void tick();
  Traffic price(Account &account);

  const Domain &real;
  const SplitWishes wishes;
  const bool steered;
  bool computes_steps = steered;
  bool stepping = false, blind = false;
  double work = 0;
  Index calls = 0, calls_in_step = 0, steps = 0;
  std::set<std::vector<int>> skipped; ///< The axes of all that was not computed.
  std::set<const Array *> made_up;    ///< In this step.
  std::set<int> used[2];              ///< Outside the time loop, and in it.
  std::deque<Account> accounts;
  std::map<std::tuple<const Array *, std::string, int, int>, Account *> accounts_by_target;
  std::vector<std::string> estimates;
};

std::vector<int> axes_of(const Array &array);

} // namespace fusion
