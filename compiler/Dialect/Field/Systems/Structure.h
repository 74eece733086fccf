// How an operator couples its points, and which methods can therefore solve it.
#pragma once

#include "Dialect/Field/Systems/Operator.h"

namespace fusion::field {

class Structure {
public:
  Structure(const Operator &op, const SymbolTable &symbols);

  /// One for each axis that some unknown has.
  SmallVector<SystemAxisAttr> axes;

  /// Why a method cannot take the operator, naming a term; empty if it can.
  std::string misfit(Method method) const;

  /// Whether a term crosses the join of a linked axis.
  bool isTwisted() const;

  /// The fastest methods that fit, to be tried in turn, and the reason for the first.
  struct Choice {
    SmallVector<Method> methods;
    std::string reason;
  };
  Choice choose() const;

  /// For `fusionc explain`.
  std::string describe() const;

private:
  SmallVector<StringAttr> axesWith(function_ref<bool(SystemAxisAttr)> property) const;
  /// The first term that reads another point along an axis, or null.
  TermAttr termShiftedAlong(StringAttr axis) const;
  /// The first term that reads a link for which `test` holds, or null.
  TermAttr termWithLink(function_ref<bool(LinkAttr)> test) const;
  bool varies(int64_t input, StringAttr axis) const;
  Coupling couplingAlong(StringAttr axis) const;
  /// What keeps a Fourier transform from separating an axis's modes; empty if nothing does.
  std::string obstacleToTransform(StringAttr axis) const;
  std::string describeCoupling(StringAttr axis) const;
  /// Empty if every coefficient is real.
  std::string describeComplexTerm() const;

  std::string misfitOfSpectral() const;
  std::string misfitOfBanded() const;
  std::string misfitOfMultigrid() const;
  std::string misfitOfSubdomains() const;

  const Operator &op;
  const SymbolTable &symbols;
  const SmallVector<TermAttr> terms;
};

} // namespace fusion::field
