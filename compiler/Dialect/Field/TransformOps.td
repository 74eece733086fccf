// Pure ops in which a point may depend on a whole line of the input: Fourier transforms, filters,
// interpolation, and the shift along a linked axis.

def Field_LinkedShiftOp : Field_Op<"linked_shift", [Pure]> {
  let summary = "A shift along a linked axis, of an input that also has the axis's partner";
  let description = [{
    Passing the high end adds the i64 `twist` to the index along `partner`, and passing the low end
    subtracts it. The result is 0 where that index leaves `partner`. It gains the axes of `twist`.
  }];
  let arguments = (ins Field_ArrayType:$input, StrAttr:$axis, I64Attr:$halves, StrAttr:$partner,
                       Field_Value:$twist);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = [{
    $input $axis $halves `twist` $partner `by` $twist `:` qualified(type($input)) `,` type($twist)
    `->` qualified(type($result)) attr-dict
  }];
  let extraClassDeclaration = [{ int64_t getSteps() { return getHalvesAttr().getInt() / 2; } }];
  let hasVerifier = 1;
}

class Field_FourierOp<string mnemonic> : Field_Op<mnemonic, [Pure]> {
  let arguments = (ins Field_ArrayType:$input, StrArrayAttr:$sources, StrArrayAttr:$targets);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = [{
    $input $sources `to` $targets `:` qualified(type($input)) `->` qualified(type($result))
    attr-dict
  }];
  let hasVerifier = 1;
}

def Field_FftOp : Field_FourierOp<"fft"> {
  let summary = "Replaces periodic axes, at whole points, by their mode axes";
  let description = [{ The input is real or complex, and the result complex. }];
}

def Field_IfftOp : Field_FourierOp<"ifft"> {
  let summary = "Replaces mode axes by whole points of the axes that they transform";
  let description = [{ The input is complex. The result is real if a source is `half_modes`. }];
}

def Field_FilterOp : Field_Op<"filter", [Pure]> {
  let summary = "Transforms along periodic axes, multiplies, and transforms back";
  let description = [{
    `modes` are the mode axes of `axes`; the multiplier has them all, and none of `axes`. Both
    operands are real or complex. A real input gives the real part.
  }];
  let arguments = (ins Field_ArrayType:$input, StrArrayAttr:$axes, Field_ArrayType:$multiplier,
                       StrArrayAttr:$modes);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = [{
    $input $axes `by` $multiplier $modes `:` qualified(type($input)) `,`
    qualified(type($multiplier)) `->` qualified(type($result)) attr-dict
  }];
  let hasVerifier = 1;
}

def Field_InterpOp : Field_Op<"interp", [Pure]> {
  let summary = "Replaces axes by those of f64 positions, at which it evaluates an interpolant";
  let description = [{
    The input is real or complex, and has each of the axes; `either` there means whole points.
    Positions wrap or else are clamped. `degree` depends on params alone.
  }];
  let arguments = (ins Field_Interpolant:$interpolant, I64:$degree, Field_ArrayType:$input,
                       StrArrayAttr:$axes, Variadic<Field_Value>:$positions);
  let results = (outs Field_Value:$result);
  let assemblyFormat = [{
    $interpolant `(` $degree `)` $input $axes `(` $positions `:` type($positions) `)` `:`
    qualified(type($input)) `->` type($result) attr-dict
  }];
  let hasVerifier = 1;
}

def Field_DisplaceOp : Field_Op<"displace", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "An interpolation at an axis's own coordinates plus a distance, which lacks that axis";
  let arguments = (ins Field_Interpolant:$interpolant, I64:$degree, Field_ArrayType:$input,
                       StrAttr:$axis, Field_Value:$distance);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = [{
    $interpolant `(` $degree `)` $input $axis `by` $distance `:` type($distance) `,`
    qualified(type($input)) attr-dict
  }];
}
