// The ops of the `dist` dialect. Scalars, control flow and declarations stay `field` ops.
#ifndef FUSION_DIST_OPS
#define FUSION_DIST_OPS

include "Dialect/Dist/DistTypes.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Dist_Op<string mnemonic, list<Trait> traits = []> : Op<Dist_Dialect, mnemonic, traits>;

def Dist_Source : Arg<Dist_BufferType, "a buffer that is read", [MemRead]>;
def Dist_Target : Arg<Dist_BufferType, "a buffer that is written", [MemWrite]>;
def Dist_Updated : Arg<Dist_BufferType, "a buffer that is read and written", [MemRead, MemWrite]>;

//===- Buffers ----------------------------------------------------------------------------------===//

def Dist_BufferOp : Dist_Op<"buffer"> {
  let summary = "An array's memory, split over the ranks by the layout of its axes";
  let description = [{
    Every rank holds all of the `unsplit` axes. `infer-extents` sets the `extents` on which a
    `computed` buffer is needed, and `plan-buffers` sets `margins` and `lifetime`, or marks it
    `constant`. Buffers with the same `group` are one array in several layouts, and may share memory.
  }];
  let arguments = (ins StrAttr:$name, Dist_Storage:$storage,
                       DefaultValuedAttr<Field_Rules, "{}">:$rules,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$unsplit,
                       OptionalAttr<Dist_Extents>:$extents,
                       OptionalAttr<DenseI64ArrayAttr>:$margins,
                       OptionalAttr<DenseI64ArrayAttr>:$lifetime, OptionalAttr<I64Attr>:$group,
                       UnitAttr:$constant);
  let results = (outs Res<Dist_BufferType, "the buffer", [MemAlloc]>:$result);
  let assemblyFormat = "$name $storage attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Dist_ViewOp : Dist_Op<"view", [Pure, AllTypesMatch<["buffer", "result"]>]> {
  let summary = "A buffer, read through its boundary rules with these values of `g` and `q`";
  let description = [{ `infer-halos` replaces views by the fills that make them true. }];
  let arguments = (ins Dist_BufferType:$buffer, Variadic<Dist_BufferType>:$givens);
  let results = (outs Dist_BufferType:$result);
  let assemblyFormat =
      "$buffer `(` $givens `:` type($givens) `)` attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Dist_SwapOp : Dist_Op<"swap", [SameTypeOperands]> {
  let summary = "Exchanges the memory of two buffers";
  let arguments = (ins Dist_Updated:$left, Dist_Updated:$right);
  let assemblyFormat = "$left `,` $right attr-dict `:` qualified(type($left))";
}

def Dist_GetOp : Dist_Op<"get"> {
  let summary = "The value of a buffer with no axes, or of coefficients at a foot along each axis";
  let arguments = (ins Dist_Source:$buffer, Variadic<Dist_FootType>:$feet);
  let results = (outs Field_Scalar:$result);
  let assemblyFormat = [{
    $buffer (`at` `(` $feet^ `)`)? attr-dict `:` qualified(type($buffer)) `->` type($result)
  }];
}

def Dist_SetOp : Dist_Op<"set"> {
  let summary = "Sets a buffer with no axes";
  let arguments = (ins Dist_Target:$buffer, Field_Scalar:$value);
  let assemblyFormat = "$buffer `=` $value attr-dict `:` qualified(type($buffer)) `,` type($value)";
}

def Dist_PoisonOp : Dist_Op<"poison"> {
  let summary = "Fills a buffer's margins with NaN, so that a stale read shows";
  let arguments = (ins Dist_Target:$buffer);
  let assemblyFormat = "$buffer attr-dict `:` qualified(type($buffer))";
}

//===- Bounds -----------------------------------------------------------------------------------===//

def Dist_CountOp : Dist_Op<"count", [Pure]> {
  let summary = "The number of whole or half points of an axis";
  let arguments = (ins StrAttr:$axis, UnitAttr:$half);
  let results = (outs I64:$result);
  let assemblyFormat = "$axis (`half` $half^)? attr-dict";
}

def Dist_CountWhereOp : Dist_Op<"count_where", [Pure]> {
  let summary = "How many coordinates of an axis are `lt`, `le`, `gt` or `ge` a value";
  let arguments = (ins StrAttr:$axis, UnitAttr:$half, Field_MapKind:$comparison, F64:$value);
  let results = (outs I64:$result);
  let assemblyFormat = "$axis (`half` $half^)? $comparison $value attr-dict";
}

def Dist_WithinOp : Dist_Op<"within", [Pure, AttrSizedOperandSegments]> {
  let summary = "The condition of a `field.store`, as loop bounds and what remains of it";
  let description = [{
    `bounds` is as for `dist.stage`, in the order of the state's axes. `insets` counts the points
    that are known to be left out at the low and high end of each.
  }];
  let arguments = (ins Variadic<I64>:$bounds, Optional<Field_Value>:$rest,
                       DenseI64ArrayAttr:$insets, Dist_Exclusion:$exclusion);
  let results = (outs Field_ArrayType:$result);
  let assemblyFormat = [{
    $exclusion `[` $bounds `]` (`and` $rest^ `:` type($rest))? attr-dict `->`
    qualified(type($result))
  }];
}

//===- Stages and sweeps ------------------------------------------------------------------------===//

def Dist_StageOp : Dist_Op<"stage", [SingleBlock, NoTerminator, RecursiveMemoryEffects]> {
  let summary = "Runs a scalar region at each point of some axes, in any order";
  let description = [{
    All reads see the buffers as they were before the stage, and the region ends with its writes.
    `bounds` is empty, or holds boxes of a begin and an end index for each axis: the stage keeps to
    the first box, and leaves out the others. Its kernel takes two rows at a time along a `paired`
    axis. `stages-to-loops` leaves only a closure in the region,
    and notes the `work` of a point, as the numbers of the runtime's `Work`.
  }];
  let arguments = (ins StrArrayAttr:$axes, DenseBoolArrayAttr:$half, Variadic<I64>:$bounds,
                       Dist_Extents:$extents,
                       DefaultValuedAttr<Dist_Exclusion, "Exclusion::walls">:$exclusion,
                       OptionalAttr<Dist_Skews>:$skews, OptionalAttr<StrAttr>:$paired,
                       OptionalAttr<DenseI64ArrayAttr>:$work);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$axes (`within` `[` $bounds^ `]`)? attr-dict-with-keyword $region";
  let extraClassDeclaration = [{
    field::Dims getDims();
    /// The position of an axis among the stage's own.
    unsigned positionOf(mlir::StringAttr axis);
  }];
  let hasVerifier = 1;
}

def Dist_IndexOp : Dist_Op<"index", [Pure, HasParent<"StageOp">]> {
  let summary = "The global index of the current point, plus an offset";
  let arguments = (ins StrAttr:$axis, SI64Attr:$offset);
  let results = (outs I64:$result);
  let assemblyFormat = "$axis $offset attr-dict";
}

def Dist_ReadOp : Dist_Op<"read", [HasParent<"StageOp">, AttrSizedOperandSegments]> {
  let summary = "A buffer's element, near the current point or at computed indices";
  let description = [{
    `offsets` has an entry, in slots, for each axis of the buffer. The `picked` axes take `indices`
    instead, which are in range; this rank holds all of those axes. Or they are the last axes of a
    buffer of coefficients, and take `feet`. A `leading` read is prefetched.
  }];
  let arguments = (ins Dist_Source:$buffer, DenseI64ArrayAttr:$offsets,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$picked, Variadic<I64>:$indices,
                       Variadic<Dist_FootType>:$feet, UnitAttr:$leading);
  let results = (outs Field_Scalar:$result);
  let assemblyFormat = [{
    $buffer $offsets (`at` `(` $indices^ `)`)? (`feet` `(` $feet^ `)`)? attr-dict `:`
    qualified(type($buffer)) `->` type($result)
  }];
  let extraClassDeclaration = [{
    /// Whether it reads the current point itself.
    bool isHere();
  }];
  let hasVerifier = 1;
}

def Dist_WriteOp : Dist_Op<"write", [HasParent<"StageOp">]> {
  let summary = "Sets the current point of a buffer, if a condition holds";
  let description = [{ A `streaming` write is one whose old and new values no cache needs. }];
  let arguments = (ins Dist_Target:$buffer, Field_Scalar:$value, Optional<I1>:$mask,
                       UnitAttr:$streaming);
  let assemblyFormat =
      "$buffer `=` $value (`if` $mask^)? attr-dict `:` qualified(type($buffer)) `,` type($value)";
  let hasVerifier = 1;
}

def Dist_AccumulateOp : Dist_Op<"accumulate", [HasParent<"StageOp">]> {
  let summary = "Combines a value into a buffer that lacks some of the stage's axes";
  let arguments = (ins Field_Combiner:$combiner, Dist_Updated:$buffer, Field_Scalar:$value);
  let assemblyFormat =
      "$combiner $buffer `,` $value attr-dict `:` qualified(type($buffer)) `,` type($value)";
}

def Dist_InterpolateOp : Dist_Op<"interpolate", [Pure]> {
  let summary = "A table's value at a position";
  let arguments = (ins Dist_TableType:$table, Variadic<F64>:$positions);
  let results = (outs Field_Scalar:$result);
  let assemblyFormat = "$table `(` $positions `)` attr-dict `:` type($result)";
}

def Dist_SweepOp : Dist_Op<"sweep", [SingleBlock, NoTerminator, RecursiveMemoryEffects]> {
  let summary = "Stages over the same axes that go through memory together, and their halos";
  let description = [{
    It means its ops in order. The runtime interleaves them tile by tile, as their `skews` allow.
    A stage depends on another at a distance along the `coupled` axes only. `stages-to-loops` notes
    the `serial` axes, which threads must not share out, the `bytes` that a point holds, and a
    `label` for the timing report.
  }];
  let arguments = (ins DefaultValuedAttr<StrArrayAttr, "{}">:$coupled,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$serial, OptionalAttr<I64Attr>:$bytes,
                       OptionalAttr<StrAttr>:$label);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict-with-keyword $region";
  let extraClassDeclaration = [{
    /// A sweep with an empty region.
    static SweepOp createEmpty(mlir::OpBuilder &builder, mlir::Location loc);
    auto getStages() { return getBody()->getOps<StageOp>(); }
    StageOp getFirstStage() { return *getStages().begin(); }
  }];
  let hasVerifier = 1;
}

//===- Tiles across time steps ------------------------------------------------------------------===//

def Dist_TileTimeOp : Dist_Op<"tile_time"> {
  let summary = "Lets the sweeps and slices that are `dist.deferred` in the next loop fall behind";
  let description = [{
    The sweeps are over these `axes`, and hold so many `bytes` a point. They read each of the `feeders`
    as it was at their own place in the program.
  }];
  let arguments = (ins StrArrayAttr:$axes, I64Attr:$bytes, Variadic<Dist_BufferType>:$feeders);
  let assemblyFormat = "$axes $bytes (`fed` `by` $feeders^ `:` type($feeders))? attr-dict";
}

def Dist_AccessOp : Dist_Op<"access", [HasParent<"StageOp">]> {
  let summary = "After the closure of a deferred stage: how that touches a buffer";
  let description = [{ A read has the least and the greatest offset along each axis; a write has none. }];
  let arguments = (ins Dist_BufferType:$buffer, DenseI64ArrayAttr:$offsets);
  let assemblyFormat = "$buffer $offsets attr-dict `:` qualified(type($buffer))";
}

def Dist_LaterOp : Dist_Op<"later", [SingleBlock, NoTerminator]> {
  let summary = "Ops that run once the deferred slices and the `dist.later` ops before them have";
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict-with-keyword $region";
}

def Dist_CatchUpOp : Dist_Op<"catch_up"> {
  let summary = "Runs all that has fallen behind; if `optional`, only when there is enough of it";
  let arguments = (ins UnitAttr:$optional);
  let assemblyFormat = "(`optional` $optional^)? attr-dict";
}

//===- Transforms -------------------------------------------------------------------------------===//

def Dist_TransformOp : Dist_Op<"transform", [SingleBlock, NoTerminator, RecursiveMemoryEffects]> {
  let summary = "A Fourier transform or filter, between the stages that feed it and take its result";
  let description = [{
    The first stage writes the input to a slab, and the second reads the result from another. They
    have the same order of axes, in which the `modes` replace the periodic `axes` on the spectral
    side. The runtime interleaves the two, finishing the first at each point of the other axes before
    it starts the second there.
  }];
  let arguments = (ins Dist_TransformKind:$kind, StrAttr:$label, StrArrayAttr:$axes,
                       StrArrayAttr:$modes, TypeAttr:$input, TypeAttr:$output,
                       Optional<Dist_BufferType>:$multiplier);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $kind $label $axes $modes `(` $input `->` $output `)`
    (`by` $multiplier^ `:` qualified(type($multiplier)))? attr-dict-with-keyword $region
  }];
  let extraClassDeclaration = [{
    StageOp getLoad() { return llvm::cast<StageOp>(getBody()->front()); }
    StageOp getStore() { return llvm::cast<StageOp>(getBody()->back()); }
  }];
  let hasVerifier = 1;
}

def Dist_RelayOp : Dist_Op<"relay", [SingleBlock, NoTerminator, RecursiveMemoryEffects]> {
  let summary = "Transforms that may all take a few planes before any takes the next";
  let description = [{ Nothing else uses the `batons`, so they need hold only those planes. }];
  let arguments = (ins Variadic<Dist_BufferType>:$batons);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$batons `:` qualified(type($batons)) attr-dict-with-keyword $region";
}

def Dist_MultiplierOp : Dist_Op<"multiplier", [SingleBlock, NoTerminator, RecursiveMemoryEffects]> {
  let summary = "Gives a filter its multiplier, from a stage that writes the filter's slab";
  let arguments = (ins Dist_BufferType:$slab);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$slab `:` qualified(type($slab)) attr-dict-with-keyword $region";
  let hasVerifier = 1;
}

//===- Interpolation and slices -----------------------------------------------------------------===//

def Dist_SchemeOp : Dist_Op<"scheme", [Pure]> {
  let summary = "An interpolant along the whole or half points of an axis";
  let arguments = (ins Field_Interpolant:$interpolant, I64:$degree, StrAttr:$axis, UnitAttr:$half);
  let results = (outs Dist_SchemeType:$result);
  let assemblyFormat = "$interpolant `(` $degree `)` $axis (`half` $half^)? attr-dict";
}

def Dist_LocateOp : Dist_Op<"locate", [Pure]> {
  let summary = "The foot at a position, which any number of reads may share";
  let arguments = (ins Dist_SchemeType:$scheme, F64:$position);
  let results = (outs Dist_FootType:$result);
  let assemblyFormat = "$position `on` $scheme attr-dict";
}

def Dist_FitOp : Dist_Op<"fit"> {
  let summary = "Turns the lines of a source, which may be the target, into coefficients";
  let description = [{ This rank holds all of each line. `extents` says which lines there are. }];
  let arguments = (ins Dist_Target:$target, Dist_Source:$source, Dist_SchemeType:$scheme,
                       Dist_Extents:$extents);
  let assemblyFormat = [{
    $target `=` $source `on` $scheme attr-dict `:` qualified(type($target)) `,`
    qualified(type($source))
  }];
}

def Dist_DisplaceOp : Dist_Op<"displace"> {
  let summary = "Evaluates each line of a source, which may be the target, a distance further on";
  let arguments = (ins Dist_Target:$target, Dist_Source:$source, Dist_Source:$distance,
                       Dist_SchemeType:$scheme);
  let assemblyFormat = [{
    $target `=` $source `by` $distance `on` $scheme attr-dict `:` qualified(type($target)) `,`
    qualified(type($source)) `,` qualified(type($distance))
  }];
}

def Dist_SlicesOp : Dist_Op<"slices", [SingleBlock, NoTerminator, RecursiveMemoryEffects]> {
  let summary = "Steps that may all run on one slice of their arrays before any runs on the next";
  let description = [{
    It means its ops in order: stages, fits, displacements and solves by lines. Each names the axes
    that a slice must hold whole for it. A redistribution may follow the steps. Every rank works on all
    of the `unsplit` axes.
  }];
  let arguments = (ins StrArrayAttr:$axes, DefaultValuedAttr<StrArrayAttr, "{}">:$unsplit,
                       OptionalAttr<StrAttr>:$label, Variadic<Dist_BufferType>:$slabs);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$axes (`with` $slabs^ `:` type($slabs))? attr-dict-with-keyword $region";
  let extraClassDeclaration = [{
    auto getSteps() {
      return llvm::make_filter_range(*getBody(), [](mlir::Operation &op) {
        return !llvm::isa<RedistributeOp>(op);
      });
    }
  }];
}

//===- Linear systems ---------------------------------------------------------------------------===//
// Both ops also change the solver, which is no buffer, and may stop the run.

def Dist_SetOperatorOp
    : Dist_Op<"set_operator", [AttrSizedOperandSegments, MemoryEffects<[MemWrite]>]> {
  let summary = "Sets up the solver of a `field.system`";
  let arguments = (ins FlatSymbolRefAttr:$system,
                       Arg<Variadic<Dist_BufferType>, "the inputs", [MemRead]>:$inputs,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$labels,
                       Variadic<AnyTypeOf<[F64, I64, Field_TextType]>>:$settings);
  let assemblyFormat = [{
    $system (`(` $inputs^ `:` type($inputs) `)`)?
    (`with` $labels `(` $settings^ `:` type($settings) `)`)? attr-dict
  }];
}

def Dist_InvertOp : Dist_Op<"invert", [AttrSizedOperandSegments, MemoryEffects<[MemWrite]>]> {
  let summary = "Sets the solved points of a system's unknowns, from right sides in other buffers";
  let description = [{ With `inputs` it is also the set-up, and a step of a `dist.slices`. }];
  let arguments = (ins FlatSymbolRefAttr:$system,
                       Arg<Variadic<Dist_BufferType>, "the unknowns", [MemRead, MemWrite]>:$unknowns,
                       Arg<Variadic<Dist_BufferType>, "the right sides", [MemRead]>:$rights,
                       Arg<Variadic<Dist_BufferType>, "the inputs", [MemRead]>:$inputs);
  let assemblyFormat = [{
    $system `(` $unknowns `:` type($unknowns) `)` `from` `(` $rights `:` type($rights) `)`
    (`with` `(` $inputs^ `:` type($inputs) `)`)? attr-dict
  }];
}

//===- Communication ----------------------------------------------------------------------------===//

def Dist_HaloOp : Dist_Op<"halo"> {
  let summary = "Fills a buffer's margins from other ranks, periodic images and boundary rules";
  let description = [{
    Fills `low` and `high` slots along each axis, and the `ghosts` past its ends. `walls` writes
    the Dirichlet walls first; `corners` extends each axis over the earlier ones' margins.
  }];
  let arguments = (ins Dist_Updated:$buffer,
                       Arg<Variadic<Dist_BufferType>, "the rules' values", [MemRead]>:$givens,
                       DenseI64ArrayAttr:$low, DenseI64ArrayAttr:$high, DenseBoolArrayAttr:$ghosts,
                       UnitAttr:$corners, UnitAttr:$walls);
  let assemblyFormat = [{
    $buffer $low $high (`given` `(` $givens^ `:` type($givens) `)`)? attr-dict `:`
    qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

def Dist_SliceOp : Dist_Op<"slice"> {
  let summary = "Gives every rank its share of the source at one index along some axes";
  let arguments = (ins Dist_Target:$target, Dist_Source:$source, StrArrayAttr:$axes,
                       Variadic<I64>:$indices);
  let assemblyFormat = [{
    $target `=` $source $axes `(` $indices `)` attr-dict `:` qualified(type($target)) `,`
    qualified(type($source))
  }];
  let hasVerifier = 1;
}

def Dist_GatherOp : Dist_Op<"gather", [AllTypesMatch<["target", "source"]>]> {
  let summary = "Copies a buffer into one that every rank holds whole along some axes";
  let description = [{
    With `indices`, a rank is sure to get only the points that they name on its own extents. They
    are written once, before any loop. Each pick that reads the target gives one for each of the
    target's `unsplit` axes.
  }];
  let arguments = (ins Dist_Target:$target, Dist_Source:$source,
                       Arg<Variadic<Dist_BufferType>, "where it is read", [MemRead]>:$indices);
  let assemblyFormat = [{
    $target `=` $source (`at` `(` $indices^ `:` type($indices) `)`)? attr-dict `:`
    qualified(type($target))
  }];
  let hasVerifier = 1;
}

def Dist_RedistributeOp : Dist_Op<"redistribute", [SameTypeOperands]> {
  let summary = "Brings an array's copy in another layout up to date";
  let arguments = (ins Dist_Target:$target, Dist_Source:$source);
  let assemblyFormat = "$target `=` $source attr-dict `:` qualified(type($target))";
}

def Dist_ScanOp : Dist_Op<"scan"> {
  let summary = "Replaces a buffer by its running sum along an axis";
  let arguments = (ins Dist_Updated:$buffer, StrAttr:$axis);
  let assemblyFormat = "$buffer $axis attr-dict `:` qualified(type($buffer))";
}

def Dist_ClearOp : Dist_Op<"clear"> {
  let summary = "Starts a reduction: fills a buffer with the neutral value";
  let arguments = (ins Field_Combiner:$combiner, Dist_Target:$buffer);
  let assemblyFormat = "$combiner $buffer attr-dict `:` qualified(type($buffer))";
}

def Dist_CombineOp : Dist_Op<"combine"> {
  let summary = "Ends reductions: combines the parts of the threads and ranks along some axes";
  let description = [{
    Each buffer has one of the `combiners`. If it is `deferred`, it is complete only after the
    `dist.await` of the same buffers.
  }];
  let arguments = (ins Arg<Variadic<Dist_BufferType>, "the parts", [MemRead, MemWrite]>:$buffers,
                       StrArrayAttr:$combiners, StrArrayAttr:$axes, UnitAttr:$deferred);
  let assemblyFormat = "$combiners $buffers $axes attr-dict `:` type($buffers)";
  let hasVerifier = 1;
}

def Dist_AwaitOp : Dist_Op<"await"> {
  let summary = "Waits for a deferred `dist.combine`";
  let arguments = (ins Arg<Variadic<Dist_BufferType>, "the results", [MemRead, MemWrite]>:$buffers);
  let assemblyFormat = "$buffers attr-dict `:` type($buffers)";
}

//===- Sources and files ------------------------------------------------------------------------===//

def Dist_TabulateOp : Dist_Op<"tabulate"> {
  let summary = "Fills a buffer of one axis, margins included, with a function of position";
  let arguments = (ins Field_Profile:$profile, Dist_Target:$buffer);
  let assemblyFormat = "$profile $buffer attr-dict `:` qualified(type($buffer))";
}

def Dist_ReadFileOp : Dist_Op<"read_file"> {
  let summary = "Fills a buffer from an HDF5 dataset, or from one record of an output";
  let arguments = (ins Dist_Target:$buffer, Field_TextType:$path, Field_TextType:$dataset,
                       Optional<I64>:$record);
  let assemblyFormat = [{
    $buffer `=` $path `,` $dataset (`record` $record^)? attr-dict `:` qualified(type($buffer))
  }];
}

def Dist_RestoreOp : Dist_Op<"restore"> {
  let summary = "Fills a buffer with what the checkpoint holds under a name, if it holds that";
  let arguments = (ins Dist_Target:$buffer, StrAttr:$name);
  let assemblyFormat = "$buffer `=` $name attr-dict `:` qualified(type($buffer))";
}

def Dist_OpenTableOp : Dist_Op<"open_table"> {
  let summary = "Reads an HDF5 dataset and its named scales, for `dist.interpolate`";
  let description = [{ With a `record`, the table lasts only until this op runs again. }];
  let arguments = (ins Field_TextType:$path, Field_TextType:$dataset, StrArrayAttr:$scales,
                       Optional<I64>:$record, UnitAttr:$complex);
  let results = (outs Dist_TableType:$result);
  let assemblyFormat = "$path `,` $dataset $scales (`record` $record^)? attr-dict";
}

def Dist_RecordOp : Dist_Op<"record"> {
  let summary = "Appends buffers, whose axes are in the file's order, to an output";
  let arguments = (ins FlatSymbolRefAttr:$output, I64:$step, F64:$time,
                       Variadic<Dist_BufferType>:$items);
  let assemblyFormat = "$output $step `,` $time (`(` $items^ `:` type($items) `)`)? attr-dict";
}

#endif
