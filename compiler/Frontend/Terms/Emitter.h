// Terms to ops of the `field` dialect.
#pragma once

#include "Frontend/Terms/Graph.h"

namespace fusion::frontend {

Location locationOf(MLIRContext *context, Place place);
Place placeOf(Location location, const std::deque<SourceFile> &files);

/// Emits each term once. Its loads go stale at a store, so each statement takes a new emitter.
class Emitter {
public:
  Emitter(Graph &graph, OpBuilder &builder) : graph(graph), builder(builder) {}

  /// A null term gives a null value.
  Value operator()(Term term);

private:
  Value create(Term term, ValueRange inputs);
  Value createConstant(Term term, Location loc, Type type);

  Graph &graph;
  OpBuilder &builder;
  DenseMap<Term, Value> values;
};

} // namespace fusion::frontend
