// Each dimension is filled in two passes. The early one runs in `start`, across all that the
// earlier dimensions have by then. The late one runs in `finish`, across just the margins that
// they have received since: the corners. So `finish` reads no owned point.
#include "comm/halo_exchange.h"

#include "comm/boundary.h"
#include "comm/box_tree.h"
#include "comm/halo_line.h"
#include "core/holes.h"
#include "core/underflow.h"

#include <utility>

namespace fusion {
namespace {

/// A box that is copied within the array, or to or from a message, and then goes through rules.
struct Transfer {
  Box box;
  Index distance; ///< From the box to its source, along the dimension.
  std::vector<RuleUse> rules;
};

struct Message {
  int rank;
  std::vector<Transfer> transfers;
  std::span<std::byte> buffer;
};

/// The filling of one dimension's margins, across some boxes of the other dimensions.
struct Pass {
  int dim;
  std::vector<Transfer> local;
  std::vector<Message> outgoing, incoming;
  std::vector<MPI_Request> requests;
};

Pass plan_pass(int dim, const HaloLine &line, std::span<const Box> across, int rank, int own_rank) {
  Pass pass{dim, {}, {}, {}, {}};
  const auto transfers_with = [&](std::vector<Message> &messages, int part) -> auto & {
    const int other = own_rank + (part - line.cut.part) * line.cut.stride;
    const auto found = std::ranges::find(messages, other, &Message::rank);
    return (found != messages.end() ? *found : messages.emplace_back(Message{other, {}, {}}))
        .transfers;
  };
  for (const Box &box : across) {
    if (volume(rank, with(box, dim, {0, 1})) == 0)
      continue;
    for (const auto &[part, route, face] : line.own)
      (part == line.cut.part ? pass.local : transfers_with(pass.incoming, part))
          .push_back({with(intersect(rank, box, face), dim, route.slots),
                      route.source - route.slots.begin, route.rules});
    for (const auto &[part, route, face] : line.served) {
      const Interval slots = {route.source, route.source + route.slots.size()};
      transfers_with(pass.outgoing, part)
          .push_back({with(intersect(rank, box, face), dim, slots), 0, {}});
    }
  }
  return pass;
}

Index bytes_in(const Message &message, int rank, Element element) {
  Index points = 0;
  for (const Transfer &transfer : message.transfers)
    points += volume(rank, transfer.box);
  return points * bytes_of(element);
}

/// All that one rank does to fill a halo. Planning it needs no MPI.
struct Passes {
  Passes(Domain &domain, const Array &array, std::span<const HaloDim> dims, HaloNeeds needs,
         int own_rank) {
    const int rank = array.rank;
    if (volume(rank, array.slots) == 0)
      return;
    Box ready = array.owned, filled = array.owned;
    for (int dim = 0; dim < rank; ++dim) {
      const Axis &axis = domain.axis(array, dim);
      const Points points = array.dims[dim].points;
      const Interval own = array.slots[dim];
      const HaloLine line = halo_line(domain, array, dim, dims[dim], own_rank);
      for (const HaloLine::Leg &leg : line.own)
        remote_sides[dim][leg.route.slots.begin >= own.begin] |= leg.part != line.cut.part;
      early.push_back(plan_pass(dim, line, {&ready, 1}, rank, own_rank));
      late.push_back(plan_pass(dim, line, difference(dim, filled, ready), rank, own_rank));
      if (!needs.corners)
        continue;
      filled[dim] = filled_slots(axis, points, dims[dim], own);
      ready[dim] = {remote_sides[dim][0] ? own.begin : filled[dim].begin,
                    remote_sides[dim][1] ? std::min(own.end, filled[dim].end) : filled[dim].end};
    }
  }

  bool remote_sides[max_rank][2] = {};
  std::vector<Pass> early, late; ///< By dimension.
};

class HaloExchange final : public Halo, Passes {
public:
  HaloExchange(Domain &domain, Timer &timer, int number, const Array &array,
               std::span<const HaloDim> dims, HaloNeeds needs, Site site)
      : Passes(domain, array, dims, needs, domain.communicator().rank()),
        ranks(domain.communicator()), timer(timer), boundary(domain, array, dims, site),
        tag(number % exchange_tag), element(array.element), rank(array.rank), walls(needs.walls) {}

  void reserve_buffers(Memory &memory) {
    std::vector<Message *> messages;
    for (std::vector<Pass> *passes : {&early, &late})
      for (Pass &pass : *passes) {
        pass.requests.reserve(pass.incoming.size() + pass.outgoing.size());
        for (std::vector<Message> *list : {&pass.incoming, &pass.outgoing})
          for (Message &message : *list)
            messages.push_back(&message);
      }
    Index total = 0;
    for (const Message *message : messages)
      total += bytes_in(*message, rank, element);
    std::byte *next = memory.reserve(total);
    for (Message *message : messages) {
      message->buffer = {next, next + bytes_in(*message, rank, element)};
      next += message->buffer.size();
    }
    has_messages = !messages.empty();
  }

  void start(Array &target, Givens givens) override { start_around(target, givens, {}); }

  void fill_around(Array &target, Givens givens, const Box &rows) override {
    start_around(target, givens, with(rows, rank - 1, target.window[rank - 1]));
    finish();
  }

  void fill_rows(const Array &target, Givens givens, const Box &rows) const override {
    // As for the other rows, though a sweep calls this.
    const Underflow underflow(false);
    const int last = rank - 1;
    if (walls)
      boundary.write_walls({target, givens}, with(rows, last, target.owned[last]), last);
    for (const Transfer &transfer : early[last].local)
      write({target, givens}, with(rows, last, transfer.box[last]), transfer, last,
            View(target).shifted(last, transfer.distance));
  }

  void finish() override {
    if (!std::exchange(pending, false))
      return;
    const Stopwatch stopwatch(timer, Stopwatch::same_call);
    for (std::size_t dim = 0; dim < early.size(); ++dim) {
      begin(late[dim], {});
      end(early[dim]);
      end(late[dim]);
    }
  }

  bool remote(int dim, int side) const override { return remote_sides[dim][side]; }

private:
  Bounded present() const { return {*array, Givens(values.data(), values.size())}; }

  void start_around(Array &target, Givens givens, const Box &done) {
    const Stopwatch stopwatch(timer);
    array = &target;
    std::ranges::copy(givens, values.begin());
    if (walls && volume(rank, target.owned) > 0)
      for_each_outside(target.owned, done, rank,
                       [&](const Box &part) { boundary.write_walls(present(), part, 0); });
    for (Pass &pass : early)
      begin(pass, pass.dim == rank - 1 ? done : Box{});
    pending = has_messages;
  }

  template <class Action>
  void for_each_packed(const Message &message, Action action) const {
    std::byte *next = message.buffer.data();
    for (const Transfer &transfer : message.transfers) {
      action(transfer, View(next, element, rank, transfer.box));
      next += volume(rank, transfer.box) * bytes_of(element);
    }
  }

  /// Fills part of a transfer's box.
  void write(const Bounded &target, const Box &box, const Transfer &transfer, int dim,
             const View &source) const {
    if (transfer.rules.empty())
      copy(element, rank, box, View(target.array), source);
    else
      boundary.write_ghosts(target, box, dim, transfer.rules, source);
  }

  /// Leaves out the local transfers within `done`.
  void begin(Pass &pass, const Box &done) {
    for (const Message &message : pass.incoming)
      ranks.receive(message.buffer, message.rank, tag, pass.requests);
    for (const Message &message : pass.outgoing) {
      for_each_packed(message, [&](const Transfer &transfer, const View &packed) {
        copy(element, rank, transfer.box, packed, View(*array));
      });
      ranks.send(message.buffer, message.rank, tag, pass.requests);
    }
    for (const Transfer &transfer : pass.local)
      for_each_outside(transfer.box, done, rank, [&](const Box &part) {
        write(present(), part, transfer, pass.dim,
              View(*array).shifted(pass.dim, transfer.distance));
      });
  }

  void end(Pass &pass) const {
    Communicator::wait(pass.requests);
    for (const Message &message : pass.incoming)
      for_each_packed(message, [&](const Transfer &transfer, const View &packed) {
        write(present(), transfer.box, transfer, pass.dim, packed);
      });
  }

  Communicator &ranks;
  Timer &timer;
  Boundary boundary;
  int tag;
  Element element;
  int rank;
  bool walls, has_messages = false, pending = false;
  const Array *array = nullptr;
  std::array<const Array *, 2 * std::size_t{max_rank}> values{}; ///< Of the rules.
};

} // namespace

std::unique_ptr<Halo> plan_halo(Domain &domain, Memory &memory, Timer &timer, int number,
                                const Array &array, std::span<const HaloDim> dims, HaloNeeds needs,
                                Site site) {
  auto halo = std::make_unique<HaloExchange>(domain, timer, number, array, dims, needs, site);
  domain.communicator().together([&] { halo->reserve_buffers(memory); });
  return halo;
}

HaloMessages halo_messages(Domain &domain, const Array &share, std::span<const HaloDim> dims,
                           HaloNeeds needs, int rank) {
  const Passes passes(domain, share, dims, needs, rank);
  HaloMessages sizes;
  for (const std::vector<Pass> *list : {&passes.early, &passes.late})
    for (const Pass &pass : *list) {
      for (const Message &message : pass.outgoing)
        sizes.sent.push_back(bytes_in(message, share.rank, share.element));
      for (const Message &message : pass.incoming)
        sizes.received.push_back(bytes_in(message, share.rank, share.element));
    }
  return sizes;
}

} // namespace fusion
