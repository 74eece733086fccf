// Linear systems: as the spec writes them, and as `linearize` leaves them.

def Field_Method : Field_Enum<"Method", "method of solution", [
  "automatic", "spectral", "banded", "multigrid", "direct", "petsc", "lowrank", "bddc", "fetidp",
  "response"]>;

def Field_Setting : AnyTypeOf<[F64, I64, Field_TextType]>;

def Field_SolveOp : Field_Op<"solve", [SingleBlock, NoTerminator]> {
  let summary = "Sets the states that its equations name, so that each residual is zero";
  let description = [{
    Inside the region, a `field.load` of such a state stands for the unknown, and every residual is
    affine in those loads. `settings` are the method's arguments, each with one of `labels`. `kept`,
    the unknowns of the dense matrix, belongs to `response`.
  }];
  let arguments = (ins Field_Method:$method, DefaultValuedAttr<StrArrayAttr, "{}">:$labels,
                       Variadic<Field_Setting>:$settings,
                       OptionalAttr<FlatSymbolRefArrayAttr>:$kept);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $method (`with` $labels `(` $settings^ `:` type($settings) `)`)? (`kept` $kept^)? $region
    attr-dict
  }];
  let hasVerifier = 1;
}

def Field_EquationOp : Field_AssignOp<"equation", [HasParent<"SolveOp">]> {
  let summary = "A residual, giving a row for each point of an unknown where the condition holds";
  let description = [{ A later row replaces an earlier one. Dirichlet walls get no row. }];
}

//===- Operators --------------------------------------------------------------------------------===//
// These follow `runtime/include/fusion/solve.h`, which says what an operator means.

def Field_LinkKind : Field_Enum<"LinkKind", "what a link does", ["sum", "pick", "filter"]>;

def Field_Coupling : Field_Enum<"Coupling", "how points are coupled along an axis", [
  "none", "shifts", "dense"]>;

class Field_Attr<string name, string attrMnemonic> : AttrDef<Field_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Field_TermAttr : Field_Attr<"Term", "term"> {
  let summary = "an input times an unknown at an offset, or times a link";
  let description = [{
    The unknowns are numbered from 0, and the links follow them. For an unknown, `halves` has the
    half steps along each axis of its type.
  }];
  let parameters = (ins "mlir::StringAttr":$name, "int64_t":$source,
                        "mlir::DenseI64ArrayAttr":$halves, "int64_t":$coefficient);
  let assemblyFormat = "`<` $name `,` `source` $source $halves `,` `input` $coefficient `>`";
}

def Field_RowsAttr : Field_Attr<"Rows", "rows"> {
  let summary = "an unknown's terms, and the input that is its mask, or else -1";
  let parameters = (ins "mlir::FlatSymbolRefAttr":$state, "int64_t":$mask,
                        "mlir::ArrayAttr":$terms);
  let assemblyFormat = "`<` $state `,` `mask` $mask `,` $terms `>`";
}

def Field_LinkAttr : Field_Attr<"Link", "link"> {
  let summary = "terms of this array type that are summed, picked from or filtered along `axes`";
  let description = [{
    `inputs` are a pick's indices, or a filter's multiplier over `modes`. A pick with `steps` is a
    shift along a linked axis, and has the twist as a third input.
  }];
  let parameters = (ins EnumParameter<Field_LinkKind>:$kind, "mlir::Type":$inner,
                        "mlir::ArrayAttr":$axes, "mlir::ArrayAttr":$modes,
                        "mlir::DenseI64ArrayAttr":$inputs, "mlir::ArrayAttr":$terms,
                        DefaultValuedParameter<"int64_t", "0">:$steps);
  let assemblyFormat = [{
    `<` $kind `,` $inner `,` $axes `,` $modes `,` $inputs `,` $terms (`,` `steps` $steps^)? `>`
  }];
}

def Field_SystemAxisAttr : Field_Attr<"SystemAxis", "along"> {
  let summary = "how an axis is coupled, and whether a Fourier transform separates its modes";
  let parameters = (ins "mlir::StringAttr":$axis, EnumParameter<Field_Coupling>:$coupling,
                        "bool":$circulant);
  let assemblyFormat = "`<` $axis `,` $coupling `,` $circulant `>`";
}

def Field_SystemOp : Field_Op<"system", [Symbol, HasParent<"mlir::ModuleOp">]> {
  let summary = "The form of an operator, and the solver that holds its factors";
  let description = [{
    `methods` are tried in turn. `misfits` gives, by method, the reason why it cannot take this
    operator. `kept` has the numbers of the unknowns that `response` names.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrArrayAttr:$methods, UnitAttr:$automatic,
                       TypedArrayAttrBase<Field_RowsAttr, "rows">:$unknowns,
                       TypedArrayAttrBase<Field_LinkAttr, "links">:$links,
                       TypedArrayAttrBase<Field_SystemAxisAttr, "axes">:$axes,
                       DictionaryAttr:$misfits, OptionalAttr<DenseI64ArrayAttr>:$kept);
  let assemblyFormat = [{
    $sym_name (`automatic` $automatic^)? $methods `unknowns` $unknowns `links` $links `axes` $axes
    `misfits` $misfits attr-dict
  }];
}

def Field_SetOperatorOp : Field_Op<"set_operator", [AttrSizedOperandSegments]> {
  let summary = "Gives a system its coefficients, masks, indices and multipliers";
  let arguments = (ins FlatSymbolRefAttr:$system, Variadic<Field_Value>:$inputs,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$labels,
                       Variadic<Field_Setting>:$settings);
  let assemblyFormat = [{
    $system (`(` $inputs^ `:` type($inputs) `)`)?
    (`with` $labels `(` $settings^ `:` type($settings) `)`)? attr-dict
  }];
}

def Field_InvertOp : Field_Op<"invert"> {
  let summary = "Sets the solved points of a system's unknowns, from a right side for each";
  let description = [{ Each right side has the type of its unknown. }];
  let arguments = (ins FlatSymbolRefAttr:$system, FlatSymbolRefArrayAttr:$unknowns,
                       Variadic<Field_Value>:$rights);
  let assemblyFormat = "$system $unknowns `(` $rights `:` type($rights) `)` attr-dict";
}
