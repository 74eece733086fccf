// Pure ops on whole arrays. Each is a total function of position: it gives some value at every
// point, also past an end or after a division by zero. The front end proves that no value from
// past an end is used, and `track-faults` makes the other faults explicit.

def Field_TextOp : Field_Op<"text", [Pure]> {
  let summary = "A string constant";
  let arguments = (ins StrAttr:$value);
  let results = (outs Field_TextType:$result);
  let assemblyFormat = "$value attr-dict";
}

def Field_SameTextOp : Field_Op<"same_text", [Pure]> {
  let summary = "Whether two strings are equal";
  let arguments = (ins Field_TextType:$left, Field_TextType:$right);
  let results = (outs I1:$result);
  let assemblyFormat = "operands attr-dict";
}

def Field_ListOp : Field_Op<"list", [Pure]> {
  let summary = "A list of scalars of one type; a list that is stored is real";
  let arguments = (ins Variadic<Field_Scalar>:$items);
  let results = (outs Field_ListType:$result);
  let assemblyFormat = "`[` ($items^ `:` type($items))? `]` attr-dict";
}

def Field_ListCountOp : Field_Op<"list_count", [Pure]> {
  let summary = "The length of a list";
  let arguments = (ins Field_ListType:$list);
  let results = (outs I64:$result);
  let assemblyFormat = "$list attr-dict";
}

def Field_ListItemOp : Field_Op<"list_item", [Pure]> {
  let summary = "Pointwise look-up in a list; an index out of range is clamped";
  let arguments = (ins Field_ListType:$list, Field_Value:$index);
  let results = (outs Field_Value:$result);
  let assemblyFormat = "$list `[` $index `]` `:` type($index) `->` type($result) attr-dict";
  let hasVerifier = 1;
}

def Field_PropertyOp : Field_Op<"property", [Pure]> {
  let summary = "An axis's size (i64), spacing or length (f64)";
  let arguments = (ins Field_Property:$kind, StrAttr:$axis);
  let results = (outs AnyTypeOf<[I64, F64]>:$result);
  let assemblyFormat = "$kind $axis `:` type($result) attr-dict";
}

def Field_ProfileOp : Field_Op<"profile", [Pure]> {
  let summary = "A known function of position along the result's one axis";
  let description = [{
    `index` and `mode` are i64, the others f64. A `range` axis's coordinate is its `index`.
    `mean_weight` is `weight` divided by its sum over the axis.
  }];
  let arguments = (ins Field_Profile:$kind);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = "$kind `:` qualified(type($result)) attr-dict";
  let hasVerifier = 1;
}

def Field_InteriorOp : Field_Op<"interior", [Pure]> {
  let summary = "Whether `low <= index < count - high` along the result's one axis";
  let description = [{ `count` is the number of points at the result's location. }];
  let arguments = (ins I64:$low, I64:$high);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = "$low `,` $high `:` qualified(type($result)) attr-dict";
  let hasVerifier = 1;
}

def Field_MapOp : Field_Op<"map", [Pure]> {
  let summary = "A pointwise operation; operands broadcast by axis name";
  let description = [{
    Nothing is promoted implicitly: `convert` widens. Ints wrap, and an int division by zero
    gives 0. `floor`, `ceil` and `round` give ints. An int `pow` has a constant exponent.
    `hash(h, index)` is one round of `noise`, and `unit(h)` its last step.
  }];
  let arguments = (ins Field_MapKind:$kind, Variadic<Field_Value>:$inputs);
  let results = (outs Field_Value:$result);
  let assemblyFormat = "$kind $inputs `:` type($inputs) `->` type($result) attr-dict";
  let hasVerifier = 1;
}

def Field_BroadcastOp : Field_Op<"broadcast", [Pure]> {
  let summary = "Adds axes to a value, or fixes locations that were `either`";
  let arguments = (ins Field_Value:$input);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = "$input `:` type($input) `->` qualified(type($result)) attr-dict";
  let hasVerifier = 1;
}

def Field_BoundaryOp : Field_Op<"boundary", [Pure, AllTypesMatch<["input", "result"]>,
                                             DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A loaded field with its rules applied: Dirichlet walls and ghost points";
  let description = [{
    `input` is a `field.load` of `state`. `givens` holds the low and the high `g` or `q` for each
    of the state's rules, in its element type. Those of `dirichlet` and `neumann` lack the rule's
    axis, having been picked at the wall; that of `value` may have it.
  }];
  let arguments = (ins FlatSymbolRefAttr:$state, Field_ArrayType:$input,
                       Variadic<Field_Value>:$givens);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat =
      "$state $input `(` $givens `:` type($givens) `)` `:` qualified(type($result)) attr-dict";
}

def Field_ShiftOp : Field_Op<"shift", [Pure]> {
  let summary = "The input `halves` half steps further along an axis; periodic axes wrap";
  let arguments = (ins Field_ArrayType:$input, StrAttr:$axis, I64Attr:$halves);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = [{
    $input $axis $halves `:` qualified(type($input)) `->` qualified(type($result)) attr-dict
  }];
  let extraClassDeclaration = [{ int64_t getDistance() { return getHalvesAttr().getInt(); } }];
  let hasVerifier = 1;
}

def Field_PickOp : Field_Op<"pick", [Pure]> {
  let summary = "Replaces axes by those of their i64 indices, which wrap or else are clamped";
  let description = [{ The input has each picked axis; `either` there means whole points. }];
  let arguments = (ins Field_ArrayType:$input, StrArrayAttr:$axes, Variadic<Field_Value>:$indices);
  let results = (outs Field_Value:$result);
  let assemblyFormat = [{
    $input $axes `(` $indices `:` type($indices) `)` `:` qualified(type($input)) `->` type($result)
    attr-dict
  }];
  let hasVerifier = 1;
}

def Field_ReduceOp : Field_Op<"reduce", [Pure]> {
  let summary = "Combines all the points of some axes";
  let description = [{
    The input has each of the axes; `either` there means whole points. Its element type is the
    result's; bools are converted before a `sum`.
  }];
  let arguments = (ins Field_Combiner:$combiner, Field_ArrayType:$input, StrArrayAttr:$axes);
  let results = (outs Field_Value:$result);
  let assemblyFormat =
      "$combiner $input $axes `:` qualified(type($input)) `->` type($result) attr-dict";
  let hasVerifier = 1;
}

def Field_CumsumOp : Field_Op<"cumsum", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "The running sum along an axis, the point itself included";
  let arguments = (ins Field_ArrayType:$input, StrAttr:$axis);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = "$input $axis `:` qualified(type($result)) attr-dict";
  let hasVerifier = 1;
}

def Field_ReadOp : Field_Op<"read", [Pure]> {
  let summary = "An HDF5 dataset, or one record of an output, on the axes `order`";
  let description = [{ The result's element may be an int, a real or complex. }];
  let arguments = (ins Field_TextType:$path, Field_TextType:$dataset, StrArrayAttr:$order,
                       Optional<I64>:$record);
  let results = (outs Field_Value:$result);
  let assemblyFormat =
      "$path `,` $dataset $order (`record` $record^)? `:` type($result) attr-dict";
}

def Field_ReadAtOp : Field_Op<"read_at", [Pure, AttrSizedOperandSegments]> {
  let summary = "A dataset interpolated, pointwise, at f64 positions on its named scales";
  let description = [{
    The result's element may be a real or complex. If the dataset has no scale "record", the position
    of that name is not used, and `record`, which is that position as an int, chooses a record.
  }];
  let arguments = (ins Field_TextType:$path, Field_TextType:$dataset, StrArrayAttr:$scales,
                       Variadic<Field_Value>:$positions, Optional<I64>:$record);
  let results = (outs Field_Value:$result);
  let assemblyFormat = [{
    $path `,` $dataset $scales `(` $positions `:` type($positions) `)` (`record` $record^)? `:`
    type($result) attr-dict
  }];
}
