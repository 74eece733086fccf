// All the ops of the `field` dialect.
#ifndef FUSION_FIELD_OPS
#define FUSION_FIELD_OPS

include "Dialect/Field/FieldTypes.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Field_Op<string mnemonic, list<Trait> traits = []> : Op<Field_Dialect, mnemonic, traits>;

include "Dialect/Field/DeclarationOps.td"
include "Dialect/Field/StatementOps.td"
include "Dialect/Field/ValueOps.td"
include "Dialect/Field/TransformOps.td"
include "Dialect/Field/SolveOps.td"

#endif
