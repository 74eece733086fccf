// The passes that schedule and distribute the work. `Conversion/Pipeline.cpp` gives their order,
// and the test of the same name shows each at work.
include "mlir/Pass/PassBase.td"

class Dist_Pass<string name> : Pass<name, "mlir::ModuleOp"> {
  let dependentDialects = ["fusion::dist::DistDialect"];
}

def OrderFields : Dist_Pass<"order-fields"> {
  let summary = "Stores a field's last axis outermost, if ranks would leave its rows a few points long";
  let description = [{
    That is so if each of the field's decompositions splits the axis first. Only axes that an advected
    array has, and that nothing advects along, are moved.

    In a spec with no advection, a field of four or more axes that ends in such a `range` takes the
    order of the decomposition instead, with the axes that are never split innermost. So do the
    fields that have only some of its axes.
  }];
}

def AssignLayouts : Dist_Pass<"assign-layouts"> {
  let summary = "Chooses the decomposition that lays out each axis";
  let description = [{
    Axes that meet in some array form a family, which takes the first `field.decompose` that names
    one of its axes, and is replicated if none does. If the spec declares none, each family of fields
    gets one, over the axes of its largest field.

    A family with transforms gets a choice of layouts instead: the declared ones, one for each space
    (real or spectral) that has none, and one for each transform whose axes no other leaves whole.
    Each transform is told which of them suit it. So is each advection, for which a layout is derived
    unless one never splits its axes; and each band solve, if some layout leaves its lines whole.

    `field.axis @x periodic` becomes `field.axis @x periodic {dist.layout = 0}`.
  }];
}

def BoundIndices : Dist_Pass<"bound-indices"> {
  let summary = "Wraps or clamps the indices of picks";
  let description = [{
    Assumes that locations are resolved and faults tracked. Afterwards every index is in range. The
    new ops stand where the index is defined, so they leave a loop if it did.
  }];
}

def WhereToBounds : Dist_Pass<"where-to-bounds"> {
  let summary = "Turns conditions on single axes into loop bounds";
  let description = [{
    The `and` terms of a store's condition that are `interior`, a comparison of an index or
    coordinate with a scalar, or the negation of a box of these become the bounds of a
    `dist.within`. The other terms remain as its mask.

    `where not interior(x, y) and u > 0` gives a hole in the loops, and the mask `u > 0`.
  }];
}

def SinkFeet : Dist_Pass<"sink-feet"> {
  let summary = "Gives each large interpolation its own copy of the full-size part of its positions";
  let description = [{
    So `choose-storage` finds no reason to keep an array of feet for a later interpolation, or for a
    later step. What has fewer axes stays shared and hoisted.
  }];
}

def TabulateIndices : Dist_Pass<"tabulate-indices"> {
  let summary = "Computes the indices of picks along split axes at the start, if nothing changes them";
  let description = [{
    Assumes bounded indices, and the layouts of `assign-layouts`. An index is *steady* if it is a
    pointwise formula of params and positions. Where all those of a pick are, they are computed
    straight after the declarations and kept, and the pick is marked `dist.steady`. Its gather then
    knows what each rank reads. An index that is as large as the largest field, and cheap to
    compute, is left alone.

    In a loop, `u[x: 2*index(x)]` becomes `u[x: table]`, with `table = 2*index(x) % size(x)` before it.
  }];
}

def ChooseStorage : Dist_Pass<"choose-storage"> {
  let summary = "Marks the array values that are kept in buffers; the rest are inlined";
  let description = [{
    A value must be kept if something that it reads is overwritten before it is used, or if it is
    picked from or given to a boundary rule. When optimising, it is also kept if that saves work:
    when it is constant in a loop, lacks an axis of its user, or is dear and needed at several
    points or by several statements. Kept values get the attribute `dist.stored`.
  }];
  let options = [Option<"optimize", "optimize", "bool", "true", "Also keep values to save work">];
}

def DisplaceInPlace : Dist_Pass<"displace-in-place"> {
  let summary = "Lets a displacement write the field that its result is assigned to";
}

def ReproduceReductions : Dist_Pass<"reproduce-reductions"> {
  let summary = "For `--reproducible`: makes each reduction independent of the order of its terms";
  let description = [{
    Assumes the stage that `field-to-dist` gives each reduction. A sum to a scalar is marked
    `dist.exact`, for the runtime's accumulator. That is too large for each point of an array, so a
    sum to an array finds its largest term first, and then adds three slices of the terms' bits, with
    no rounding. The terms of `max` and `min` lose the signs of their zeros and the payloads of NaNs.
  }];
}

def ChooseLayouts : Dist_Pass<"choose-layouts"> {
  let summary = "Chooses the layout of each op that has a choice, to move the least data";
  let description = [{
    A local search, whose cost is the redistributions that `insert-redistributions` would make,
    weighed by their arrays' ranks and their loops. So data stays in a transform's layout for as long
    as that saves traffic, round the end of a loop too. Ties go to the layout declared first.
  }];
}

def InsertRedistributions : Dist_Pass<"insert-redistributions"> {
  let summary = "Gives an array a buffer in each layout that uses it, and keeps them up to date";
  let description = [{
    A write leaves only its own copy current. A `dist.redistribute` comes before a read that finds
    its copy stale, or before the loop if that never writes the array.
  }];
}

def InferExtents : Dist_Pass<"infer-extents"> {
  let summary = "Finds the points on which each temporary is needed";
  let description = [{
    Works back from the readers. A `computed` buffer is computed wherever it is read, also beyond
    the rank's own points and past the ends of an axis, so that it never needs a halo. Sets the
    `extents` of such buffers, and of the stages that write them.
  }];
}

def NarrowTemporaries : Dist_Pass<"narrow-temporaries"> {
  let summary = "Computes a temporary only within the bounds of its readers";
  let description = [{
    If all the readers have the same bounds and read the current point, its stage takes those
    bounds, so that `merge-stages` can remove it. If it is only sliced, it is computed on the slice.
  }];
}

def MergeStages : Dist_Pass<"merge-stages"> {
  let summary = "Makes one stage of stages over the same points";
  let description = [{
    Stages merge if they have the same axes, locations and bounds, and each reads what another
    writes only at the current point. Written values go straight to their readers, and a temporary
    with no readers left disappears.
  }];
}

def FuseTransforms : Dist_Pass<"fuse-transforms"> {
  let summary = "Makes the one stage that reads a transform's result take it slab by slab";
  let description = [{
    The stage must read the result at the current point only, and may overwrite the transform's
    operand only if that is read within one line or plane. The result's buffer then disappears.
  }];
}

def CopyBack : Dist_Pass<"copy-back"> {
  let summary = "Sends an update that cannot be made in place through a temporary";
  let description = [{
    A stage that reads other points of a buffer that it writes is split in two: one writes a
    temporary, and the other copies that back. With `narrow-only`, stages that write nearly every
    point are left for `double-buffer`.
  }];
  let options = [Option<"narrowOnly", "narrow-only", "bool", "false", "Leave broad stages alone">];
}

def FormSlices : Dist_Pass<"form-slices"> {
  let summary = "Puts each op that works along lines in a `dist.slices`, with its neighbours";
  let description = [{
    Steps over the same axes and in the same layout form a chain, unless one needs a halo of what
    another writes. A temporary that only the chain uses becomes a slab, if its steps leave some axis
    along which to cut. A tridiagonal solve whose coefficients serve only once joins with them.
  }];
  let options = [Option<"fuse", "fuse", "bool", "true", "Let steps share their slices">];
}

def FormSweeps : Dist_Pass<"form-sweeps"> {
  let summary = "Puts each stage in a sweep, with as many others as dependences allow";
  let description = [{
    Stages over the same axes share a sweep, whatever their locations, bounds and offsets, unless
    one needs all of another's result: through a pick, a reduction or a boundary rule.
  }];
  let options = [Option<"fuse", "fuse", "bool", "true", "Let stages share a sweep">];
}

def DoubleBuffer : Dist_Pass<"double-buffer"> {
  let summary = "Writes an update that cannot be made in place to a twin, and swaps the two";
  let description = [{
    Fields of one type and rules share their twins. The swap follows the sweep, whose later stages
    use the twin directly. Points that the stage leaves out are copied, but for Dirichlet walls,
    which `infer-halos` keeps right in both. Two time levels with the same rules, as in
    `older = u; u = next`, swap in the same way: the new values go where the oldest were.
  }];
}

def InferHalos : Dist_Pass<"infer-halos"> {
  let summary = "Fills margins, ghosts and walls, as widely and as often as reads need";
  let description = [{
    Follows what is valid through the program, and puts a `dist.halo` before a read that finds
    something stale. What a loop never spoils is filled before it. Afterwards there are no views.
  }];
  let options = [Option<"optimize", "optimize", "bool", "true",
                        "Reuse what is valid, and overlap exchanges with the sweep's work">];
}

def SkewSweeps : Dist_Pass<"skew-sweeps"> {
  let summary = "Finds how far each stage of a sweep must lag, and keep from its neighbours";
  let description = [{
    Sets `skews` so that no dependence runs backwards between tiles, and so that the core of every
    stage can run before any rim, seam or halo.
  }];
}

def MarkStreams : Dist_Pass<"mark-streams"> {
  let summary = "Marks the writes that may bypass the cache, and the reads worth prefetching";
  let description = [{
    A write is `streaming` if nothing else in its sweep touches its buffer. If a sweep reads only a
    few full-size buffers, the read that reaches each one's points first is `leading`: so few streams
    leave the memory idle unless they are prefetched.
  }];
}

def OverlapReductions : Dist_Pass<"overlap-reductions"> {
  let summary = "Sends independent reductions in one message, and works while it travels";
  let description = [{
    Each `dist.combine` takes in the later ones over the same ranks that are ready by then. If a
    later sweep or transform does not depend on it, it is `deferred` until after that work.
  }];
}

def OverlapTransposes : Dist_Pass<"overlap-transposes"> {
  let summary = "Moves a redistribution into the slices that compute its source";
  let description = [{ The runtime then sends each part of the array while it works on the next. }];
}

def RelayTransforms : Dist_Pass<"relay-transforms"> {
  let summary = "Has transforms that feed each other go through their planes together";
  let description = [{
    Transforms along the same axes become a `dist.relay`, if they have outer axes of the batch, need
    each other's results only at the same point of those, and pass on a temporary that nothing else
    reads. The four inverse transforms of a bracket and its forward one are such a run.
  }];
}

def PairRows : Dist_Pass<"pair-rows"> {
  let summary = "Has a stencil compute two rows at once, from loads that they share in registers";
  let description = [{
    A stage in a loop is `paired` along the axis that saves most rows of loads, if that is a sixth of
    them, and if those and its scalars fit in the target's registers.
  }];
  let options = [Option<"registers", "registers", "unsigned", "16", "The vector registers">];
}

def NarrowBuffers : Dist_Pass<"narrow-buffers"> {
  let summary = "For `--precision single`: stores fields, and most temporaries, in single precision";
  let description = [{
    Reads and writes still give and take reals of double precision. Coordinates, the results of
    reductions, slabs and a solver's inputs stay double. So does a temporary that depends on no field
    and reaches a comparison, a library function, a position, a sum or an output.
  }];
}

def TileTime : Dist_Pass<"tile-time"> {
  let summary = "Lets the stencils of a time loop fall behind, so that several steps share tiles";
  let description = [{
    The sweeps of its largest arrays are marked as deferred, and so are slices of what they write. What
    depends on those slices goes into `dist.later` ops, and whatever needs whole arrays gets a
    `dist.catch_up`. A loop that would catch up in every step is left alone.
  }];
}

def PoisonHalos : Dist_Pass<"poison-halos"> {
  let summary = "For `--debug`: puts NaN in the margins that a sweep leaves stale";
}

def PlanBuffers : Dist_Pass<"plan-buffers"> {
  let summary = "Gives each buffer its margins, and each temporary its lifetime";
  let description = [{
    Buffers that are swapped get equal margins. Temporaries whose lifetimes do not overlap share
    memory, which the runtime places once the sizes are known.
  }];
}

def ExplainSchedule : Dist_Pass<"explain-schedule"> {
  let summary = "For `fusionc explain`: remarks on each kernel and each exchange";
  let options = [Option<"lanes", "lanes", "unsigned", "1", "The reals in a vector">];
}

def RequestRemarks : Dist_Pass<"request-remarks"> {
  let summary = "For `fusionc explain`: makes the later passes remark on their decisions";
}
