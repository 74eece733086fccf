#include "plan/rehearsal.h"

#include "core/elements.h"
#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace fusion {
namespace {

constexpr double most_points = 1 << 20;
/// These two take some tenths of a second each.
constexpr double most_work = 1 << 29;
constexpr Index most_calls = 1 << 22;
/// Once skipped arrays may steer the program, more steps than these would tell nothing.
constexpr Index most_guessed_steps = 10;

} // namespace

std::vector<int> axes_of(const Array &array) {
  std::vector<int> axes(array.rank);
  std::transform(array.dims, array.dims + array.rank, axes.begin(),
                 [](const Dim &dim) { return dim.axis; });
  return axes;
}

Rehearsal::Rehearsal(const Domain &real, int ranks, SplitWishes wishes, bool steered)
    : imagined(real.communicator().imagine(ranks)), ranks(ranks), real(real),
      wishes(std::move(wishes)), steered(steered) {}

void Rehearsal::split(const Workload &workload) {
  imagined.axes = real.axes;
  imagined.layouts = real.layouts;
  imagined.split(workload, wishes);
}

void Rehearsal::tick() {
  ++calls;
  if (++calls_in_step <= most_calls)
    return;
  admit_doubt(fmt::format("a loop {} had not ended after {} operations",
                          stepping ? "in one step" : "outside the time loop", most_calls));
  steps += stepping;
  throw Enough();
}

bool Rehearsal::admits(std::span<const int> axes, Index cost) {
  tick();
  double points = 1;
  for (const int axis : axes)
    points *= static_cast<double>(real.axes[axis].size());
  if (points <= most_points && (computes_steps || !stepping) &&
      affords(points * static_cast<double>(cost)))
    return true;
  skip(axes);
  return false;
}

bool Rehearsal::affords(double additions) {
  // Starting even the least work costs as much as some hundreds of additions.
  const double after = work + additions + 256;
  if (after <= most_work)
    work = after;
  return after <= most_work;
}

bool Rehearsal::admits(const Array &array, Index cost) { return admits(axes_of(array), cost); }

void Rehearsal::skip(std::span<const int> axes) {
  skipped.insert(std::vector(axes.begin(), axes.end()));
}

bool Rehearsal::doubts(std::span<const int> axes) const {
  // Unless arrays steer the program, such a value reads only arrays over some of its own axes.
  return std::ranges::any_of(skipped, [&](const std::vector<int> &missing) {
    return steered || std::ranges::all_of(
                          missing, [&](int axis) { return std::ranges::count(axes, axis) > 0; });
  });
}

bool Rehearsal::saw_all() const { return calls <= most_calls && (!steered || skipped.empty()); }

bool Rehearsal::makes_up(Array &result) {
  const std::optional<double> value = result.rank == 0 ? make_up(result) : std::nullopt;
  if (value)
    with_stored_type(result.element, [&]<class T>(T) {
      if constexpr (std::is_signed_v<T>) // Ints and reals, but not bools or complex numbers.
        *result.data<T>() = static_cast<T>(*value);
    });
  return value.has_value();
}

std::optional<double> Rehearsal::make_up(const Array &source) {
  if (skipped.empty())
    return std::nullopt;
  blind = true;
  return made_up.insert(&source).second ? 1 : 0;
}

bool Rehearsal::believes_alarm() {
  if (blind)
    leave_out("a number from arrays that a plan does not compute is taken to raise no fault");
  return !blind;
}

Account &Rehearsal::account_of(const Array &target, const Account &fresh) {
  Account *&account = accounts_by_target[{&target, fresh.kind, fresh.site.line, fresh.site.column}];
  if (!account)
    account = &open_account(fresh);
  return *account;
}

void Rehearsal::charge(Account &account) {
  tick();
  if (!stepping)
    return;
  const Traffic each = price(account);
  account.total.bytes += each.bytes;
  account.total.messages += each.messages;
}

void Rehearsal::leave_out(const std::string &reason) {
  tick();
  if (stepping && ranks > 1)
    admit_doubt(reason);
}

Traffic Rehearsal::price(Account &account) {
  if (!account.each)
    account.each = ranks > 1 ? account.count(imagined) : Traffic();
  return *account.each;
}

Index Rehearsal::lane_bytes(const LanePool &pool) {
  Index most = 0;
  for (Account &account : accounts)
    if (account.borrows_lane) {
      const Traffic each = price(account);
      most = std::max(most, std::min(each.bytes / ranks, pool.round_bytes(each.messages / ranks)));
    }
  return most;
}

void Rehearsal::admit_doubt(const std::string &reason) {
  if (std::ranges::count(estimates, reason) == 0)
    estimates.push_back(reason);
}

void Rehearsal::use(int layout) {
  if (layout != replicated)
    used[stepping].insert(layout);
}

void Rehearsal::end_step(double fraction) {
  ++steps;
  ++calls;
  calls_in_step = 0;
  made_up.clear();
  if (steered && !skipped.empty() && steps >= most_guessed_steps)
    throw Enough();
  if (calls > most_calls && fraction < 1) {
    admit_doubt(fmt::format("only the first {} were counted", counted(steps, "step")));
    throw Enough();
  }
}

void Rehearsal::settle(Forecast &forecast) {
  if (steered && !skipped.empty())
    admit_doubt("a branch, a loop or a filter depends on arrays that a plan does not compute");
  forecast.estimates = estimates;
  forecast.supercells = supercells;
  std::ranges::sort(forecast.supercells, {}, [](const Forecast::Supercells &solve) {
    return std::pair(-solve.matrix_bytes, solve.line);
  });
  forecast.steps = steps;
  forecast.bytes_sent = forecast.messages_sent = 0;
  for (const Account &account : accounts) {
    forecast.bytes_sent += account.total.bytes;
    forecast.messages_sent += account.total.messages;
    if (account.total.messages == 0)
      continue;
    auto like = std::ranges::find_if(forecast.senders, [&](const Forecast::Sender &sender) {
      return sender.name == account.name && sender.kind == account.kind &&
             sender.file == account.site.file && sender.line == account.site.line;
    });
    if (like == forecast.senders.end())
      like = forecast.senders.insert(
          like, {account.name, account.kind, account.site.file, account.site.line, 0, 0});
    like->bytes += account.total.bytes;
    like->messages += account.total.messages;
  }
  std::ranges::sort(forecast.senders, {}, [](const Forecast::Sender &sender) {
    return std::tuple(-sender.bytes, sender.line, sender.name);
  });
}

} // namespace fusion
