// The owner of a spec's axes, states and terms.
#pragma once

#include "Frontend/Reporter.h"
#include "Frontend/Terms/Term.h"

#include <deque>

namespace fusion::frontend {

/// A condition on params, which the program tests before it does anything else.
struct Requirement {
  Term condition;
  Place place;
  std::string message;
};

class Graph {
public:
  Graph(MLIRContext *context, Reporter &reporter) : context(context), reporter(reporter) {}

  const Axis *add(Axis axis);
  State *add(State state);

  /// Completes a node, or gives an equal one that was added since `startItem`.
  Term add(Node node, Place place);

  /// Keeps the terms to come apart from earlier ones, so that each has a place in its own item.
  void startItem() { known.clear(); }

  const Axis *axisOf(Dim dim) const { return axesByName.lookup(dim.axis); }

  MLIRContext *context;
  Reporter &reporter;
  std::vector<Requirement> requirements;

private:
  std::deque<Axis> axes;
  std::deque<State> states;
  std::deque<Node> nodes;
  DenseMap<StringAttr, const Axis *> axesByName;
  std::multimap<std::size_t, Term> known;
};

} // namespace fusion::frontend
