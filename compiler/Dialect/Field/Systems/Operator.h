// An operator in the form that `field.system` and `field.set_operator` hold.
#pragma once

#include "Dialect/Field/Systems/LinearForms.h"

namespace fusion::field {

/// The mask of an unknown that has none.
constexpr int64_t noInput = -1;

struct Operator {
  SmallVector<StateOp> states; ///< The unknowns,
  SmallVector<RowsAttr> rows;  ///< and the rows of each.
  SmallVector<LinkAttr> links;
  SetVector<Value> inputs;

  /// The link that a term reads, or null.
  LinkAttr linkOf(TermAttr term) const;
  /// The axes of the unknown that a term reads; none for a link.
  ArrayRef<Dim> dimsRead(TermAttr term) const;
  /// Those of the rows, and then those of the links.
  SmallVector<TermAttr> terms() const;
};

/// Numbers the links and inputs that the residuals use. A null mask stands for true.
Operator describeOperator(ArrayRef<StateOp> unknowns, ValueRange residuals, ArrayRef<Value> masks,
                          const LinearForms &forms, Weights &weights);

} // namespace fusion::field
