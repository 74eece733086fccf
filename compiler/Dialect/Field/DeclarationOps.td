// Ops that declare axes, state, decompositions and outputs, and that give params and axes their
// run-time values. A module holds the symbols and one `func.func @fusion.simulate()`.

def Field_AxisOp : Field_Op<"axis", [Symbol, HasParent<"mlir::ModuleOp">]> {
  let summary = "A named axis, whose extent is known only at run time";
  let description = [{
    Axes stand in the order of their declaration. `partner` is the axis that a mode axis
    transforms, or that a linked axis twists along.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Field_AxisKind:$kind,
                       OptionalAttr<StrAttr>:$partner);
  let assemblyFormat = "$sym_name $kind (`of` $partner^)? attr-dict";
  let extraClassDeclaration = [{
    bool wraps() { return getKind() == AxisKind::periodic || getKind() == AxisKind::linked; }
    bool hasWalls() { return getKind() == AxisKind::nodes || getKind() == AxisKind::cells; }
  }];
  let hasVerifier = 1;
}

def Field_StateOp : Field_Op<"state", [Symbol, HasParent<"mlir::ModuleOp">]> {
  let summary = "Something stored: a field, a param, the clock, or the compiler's own scratch";
  let description = [{
    State starts at zero. `order` is the storage order of an array's axes, and `rules` follows it.
    Names that are not the user's hold a dot: the clock is `fusion.t` and `fusion.step`.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Field_Role:$role, TypeAttrOf<Field_Any>:$type,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$order,
                       DefaultValuedAttr<Field_Rules, "{}">:$rules);
  let assemblyFormat = "$sym_name $role `:` $type (`order` $order^)? (`rules` $rules^)? attr-dict";
  let hasVerifier = 1;
}

def Field_DecomposeOp : Field_Op<"decompose", [HasParent<"mlir::ModuleOp">]> {
  let summary = "Axes that may be split over ranks, the first by preference";
  let arguments = (ins StrAttr:$name, StrArrayAttr:$axes);
  let assemblyFormat = "$name $axes attr-dict";
}

def Field_OutputOp : Field_Op<"output", [Symbol, HasParent<"mlir::ModuleOp">]> {
  let summary = "A file of records";
  let description = [{
    `file` has no ending. Each item has a name, and a list of axes in the file's order. The output
    `@fusion.checkpoint` has no file of its own: each of its records is a checkpoint.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrAttr:$file, StrArrayAttr:$names,
                       TypedArrayAttrBase<StrArrayAttr, "lists of axes">:$orders);
  let assemblyFormat = "$sym_name $file $names $orders attr-dict";
  let hasVerifier = 1;
}

def Field_OutputStorageOp : Field_Op<"output_storage", [HasParent<"DeclarationsOp">]> {
  let summary = "Thins, compresses or rounds to single precision what an output's file stores";
  let arguments = (ins StrAttr:$file, I64:$stride, I1:$compress, UnitAttr:$single);
  let assemblyFormat = "$file $stride `,` $compress (`single` $single^)? attr-dict";
}

def Field_DeclarationsOp : Field_Op<"declarations", [SingleBlock, NoTerminator]> {
  let summary = "Gives params and axes their values, before the ranks divide the work";
  let description = [{
    The first op of the function, and isolated in practice: later ops see its work only through
    `field.load` of params and through the axes. Any array made inside is whole on every rank.
  }];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
}

def Field_ParamOp : Field_Op<"param", [AllTypesMatch<["fallback", "result"]>]> {
  let summary = "The value that the user gave a param, or else its default";
  let description = [{
    `spelling` and `comment` are the default's source text and the comment on its line, for
    `--help`. A `fixed` param was set when compiling: it is always `fallback`.
  }];
  let arguments = (ins StrAttr:$name, Field_Any:$fallback, StrAttr:$spelling, StrAttr:$comment,
                       UnitAttr:$fixed);
  let results = (outs Field_Any:$result);
  let assemblyFormat = "$name $fallback `:` type($result) $spelling $comment attr-dict";
}

def Field_DefineAxisOp : Field_Op<"define_axis"> {
  let summary = "Gives an axis its extent";
  let description = [{
    The operands are `a, b, n` (f64, f64, i64) for axes with two ends, `n` for `range`,
    `gauss_laguerre` and `gauss_hermite`, and `max` or nothing for mode axes.
  }];
  let arguments = (ins StrAttr:$axis, Variadic<AnyTypeOf<[F64, I64]>>:$values);
  let assemblyFormat = "$axis (`(` $values^ `:` type($values) `)`)? attr-dict";
  let hasVerifier = 1;
}
