// The passes on the `field` dialect. `Transforms/Pipeline.cpp` gives their order. Examples leave
// out types, and write pure ops as formulas.
//
// The passes that follow `linearize` assume no `field.solve`, and those that follow
// `expand-linked-shifts` take a linked axis for a periodic one.
//
// If the module has the unit attribute `fusion.explain`, passes report their decisions as remarks.
include "mlir/Pass/PassBase.td"

class Field_Pass<string flag> : Pass<flag, "mlir::ModuleOp"> {
  let dependentDialects = ["fusion::field::FieldDialect"];
}

//===------------------------------------------------------------------------------------------===//
// Required
//===------------------------------------------------------------------------------------------===//

def ExpandEvolve : Field_Pass<"expand-evolve"> {
  let summary = "Unrolls Runge-Kutta steps into plain stores";
  let description = [{
    Assumes that the region loads all that changes between stages. Leaves no `field.evolve` or
    `field.rate`. Each stage is a copy of the region, followed by its stores side by side: those to
    scratch states, then those to the fields. `euler` needs no scratch, `midpoint` and `ssprk3`
    need `u.start`, and `rk4` also `u.sum`, which it writes once and reads once. If the region
    reads `t`, that is set for each stage and restored at the end.

    ```
    evolve midpoint dt { rate @u = f(u) }
    ```
    becomes
    ```
    store @u.start = u;  store @u = u + dt/2*f(u)
    store @u = u.start + dt*f(u)
    ```
  }];
}

def MergeEquations : Field_Pass<"merge-equations"> {
  let summary = "Leaves one equation for each unknown of a solve";
  let description = [{
    They stand at the end of the region, in the order in which the unknowns were first named.

    `equation @u = a where c;  equation @u = b where d` becomes
    `equation @u = select(d, b, a) where c or d`.
  }];
}

def SkipWalls : Field_Pass<"skip-walls"> {
  let summary = "Keeps stores and equations off Dirichlet walls";
  let description = [{
    Assumes no `field.evolve`. Afterwards no store writes a point on a Dirichlet wall.

    With `dirichlet, neumann` on nodes, `store @u = e where c` becomes
    `store @u = e where c and interior(1, 0)`.
  }];
}

def TrackFaults : Field_Pass<"track-faults"> {
  let summary = "Makes the faults of the language explicit, as checks";
  let description = [{
    The faults are an int division by zero, an index out of range (unless the pick is marked
    `fusion.in_range`), a rounded value that does not fit, and the overflow of a scalar int. One
    counts only where it reaches a statement. Beside each value that it can reach, the pass builds
    a shadow of i64 fault codes out of ordinary ops, and checks the greatest code at each
    statement, with the location of the op that faulted.

    Assumes that `skip-walls` has run and that nothing has been optimised. Afterwards no op needs
    to detect anything. There is no shadow where bounds on ints rule the fault out, or where the
    declarations have checked the same formula of params. A shadow reads only masks, indices and
    the faulting operands, so it is invariant if they are. The checks of neighbouring array stores
    follow the last of them. If only scalars can fault, but a mask would have to be swept on every
    step, the sweep is put in an `scf.if` that is entered only after a fault.

    ```
    store @q = 17 // k where c
    ```
    becomes
    ```
    code = reduce max select(c, select(k == 0, 1, 0), 0)
    store @q = 17 // k where c
    check code != 1, "int division by zero"
    ```
  }];
}

def LowerLists : Field_Pass<"lower-lists"> {
  let summary = "Turns look-ups in literal lists into selects";
  let description = [{
    Assumes that faults have been tracked. Afterwards `field.list_item` and `field.list_count` act
    only on loaded lists.

    `list_item [a, b, c][i]` becomes `select(i >= 2, c, select(i >= 1, b, a))`.
  }];
}

def ResolveLocations : Field_Pass<"resolve-locations"> {
  let summary = "Decides where each value that could lie at either location does lie";
  let description = [{
    Assumes no `field.evolve`. Afterwards no type holds `either`. An op is cloned, in its place,
    for each location that its users need; records, reductions and picks need whole points.

    ```
    c = profile coordinate : <x either>;  store @whole = c;  store @half = c
    ```
    becomes
    ```
    store @whole = profile coordinate : <x>;  store @half = profile coordinate : <x half>
    ```
  }];
}

def Linearize : Field_Pass<"linearize"> {
  let summary = "Turns each solve into an operator, a choice of method, and right sides";
  let description = [{
    Assumes one equation for each unknown, and no `either`. Leaves no `field.solve`. The
    coefficients are ordinary formulas, each with only the axes that it depends on, and real if it
    can be. From their axes and the offsets follow the structure and the methods that fit; a method
    that the spec names and that does not fit is an error. A right side is minus the residual with
    the solved points at zero.

    ```
    solve { equation @u = u - k*(u[x+1] + u[x-1]) - f }
    ```
    becomes
    ```
    system @u.system automatic ["banded", "direct"]   // u[x-1]*input 0 + u*input 1 + u[x+1]*input 0
    set_operator @u.system(-k, 1);  invert @u.system [@u](f)
    ```
  }];
}

def ExpandLinkedShifts : Field_Pass<"expand-linked-shifts"> {
  let summary = "Turns each shift along a linked axis into a periodic one, and picks at the join";
  let description = [{
    Assumes no `either`. Leaves no `field.linked_shift`. Only the planes beside the join go to other
    modes, unless the shift is of more than four points.

    With `k = index(kx) + twist` and `on = 0 <= k < size(kx)`, `linked_shift(u, z, +1)` becomes
    `select(index(z) == n - 1, select(on, u[z: 0][kx: select(on, k, index(kx))], 0), u[z+1])`.
  }];
}

def ReuseOperators : Field_Pass<"reuse-operators"> {
  let summary = "Skips the set-up of a solver whose coefficients have not changed";
  let description = [{
    Copies of one statement whose operators are the same formulas share a system. Unless that is set
    up only once anyway, each `field.set_operator`, with the formulas that only it needs, goes into a
    branch that compares *keys* with their values at the last set-up. The keys are the largest
    formulas of scalar states, and for each array field a count of the stores to it.

    ```
    loop { set_operator @s(x*sin(t), n) }
    ```
    becomes
    ```
    loop { if not s.ready or sin(t) != s.key0 or n.version != s.key1 {
             store @s.key0 = sin(t);  store @s.key1 = n.version;  set_operator @s(x*sin(t), n) }
           store @s.ready = true }
    ```
  }];
}

def CleanUp : Field_Pass<"clean-up"> {
  let summary = "Removes dead code and merges equal formulas";
  let description = [{
    Afterwards every pure op and load is used, and no branch is empty. A pure op or a check that
    repeats a dominating one is removed, whatever its `fusion.name`; loads are left to
    `forward-loads`. In a loop's branch that only reports, an array of two or more axes is merged
    with one from before the loop only if the rest of the loop uses that one too.

    `a = u + v;  b = v + u;  store @w = a*b` becomes `a = u + v;  store @w = a*a`.
  }];
  let options = [Option<"mergeEqual", "merge", "bool", "true", "Merge equal formulas">];
}

//===------------------------------------------------------------------------------------------===//
// Optimisations that change no bit
//===------------------------------------------------------------------------------------------===//

def ForwardLoads : Field_Pass<"forward-loads"> {
  let summary = "Replaces loads by values that are already known";
  let description = [{
    Assumes that only `field.store` and `field.invert` change state. A load is replaced by a
    dominating load, or by the value of a dominating store to a scalar with no `where`, if no store
    can come between. Only literals leave `field.declarations`, as copies. A state with no rules
    that is never stored is zero. Stores to arrays are never forwarded.

    `store @s = e;  print load @s` becomes `store @s = e;  print e`.
  }];
}

def Simplify : Field_Pass<"simplify"> {
  let summary = "Folds constants and applies identities that change no bit";
  let description = [{
    Assumes that faults have been tracked and locations resolved. Also removes branches, checks and
    stores that a constant decides, joins shifts along one axis, and sinks broadcasts, so that each
    value has as few axes as it can. A conversion from real to complex stays visible.

    `store @u = broadcast(c) * 1 / 4 where true` becomes `store @u = c * 0.25`.
  }];
}

def PushPicks : Field_Pass<"push-picks"> {
  let summary = "Computes only the slice of a formula that a pick takes";
  let description = [{
    Assumes that faults have been tracked and locations resolved. A pick whose indices are scalars
    moves above maps, broadcasts, and shifts and reductions along other axes.

    `(E*B)[x: 3]` becomes `E[x: 3] * B[x: 3]`.
  }];
}

def FindDisplacements : Field_Pass<"find-displacements"> {
  let summary = "Finds the interpolations that move whole lines along themselves";
  let description = [{
    Assumes that locations are resolved, and no multiply-adds formed. Each position must be its own
    axis's coordinate plus terms that have none of the interpolated axes.

    `interp(f, x: x - v*dt)` becomes a `field.displace` by `0 - v*dt`.
  }];
}

def ConvertIfs : Field_Pass<"convert-ifs"> {
  let summary = "Turns branches of pointwise stores into stores with a condition";
  let description = [{
    Assumes that faults have been tracked. Converts each `scf.if` that holds only loads, pointwise
    ops and stores to arrays, so that it no longer parts the statements around it.

    `if c { store @u = a } else { store @v = b }` becomes
    `store @u = a where c;  store @v = b where not c`.
  }];
}

def HoistInvariants : Field_Pass<"hoist-invariants"> {
  let summary = "Moves what does not change in a loop to before it";
  let description = [{
    Assumes that faults have been tracked, so that any pure op may run early. Each pure op and load
    moves, also out of branches, to just before the outermost loop in which it is invariant. Whether
    it is then kept in memory is the lowering's choice. Arrays of two or more axes stay in a branch
    that only records, prints or checks; smaller values made from them do move.

    `loop { store @u = u * exp(c) }` becomes `e = exp(c);  loop { store @u = u * e }`.
  }];
}

//===------------------------------------------------------------------------------------------===//
// Optimisations that change rounding. None touches a value that `Transforms/Sensitivity.h` finds
// to be rounded, compared, or near the edge of a function's domain.
//===------------------------------------------------------------------------------------------===//

def ExpandPowers : Field_Pass<"expand-powers"> {
  let summary = "Turns powers with constant exponents into multiplications";
  let description = [{
    Assumes that faults have been tracked and constants folded. Expands any int power, real and
    complex powers with whole exponents up to 16 in size, and real powers of 1/2 and 3/2 (which
    then give NaN for a base of -inf). Scalars and sensitive values get only the forms that round
    once.

    `u^3` becomes `(u*u)*u`.
  }];
}

def FactorScalars : Field_Pass<"factor-scalars"> {
  let summary = "Pulls scalar factors out of shifts and sums";
  let description = [{
    Assumes that locations have been resolved and equal formulas merged. In real or complex arrays
    that vary in a loop, a multiplication or division by a scalar moves past the shifts that are its
    only users, and past a sum whose terms both have it.

    With `m = u/h`, `m[x+1] - m[x-1]` becomes `(u[x+1] - u[x-1])/h`.
  }];
}

def UseReciprocals : Field_Pass<"use-reciprocals"> {
  let summary = "Regroups products and quotients so that less is done at each point of each step";
  let description = [{
    Assumes that locations have been resolved and equal formulas merged. In each real or complex
    product that is an array and varies in a loop, the factors that are invariant or lack an axis
    are grouped, and a division by such a group becomes a multiplication. An invariant array with
    all the axes takes in other factors only if it is computed for this product alone.

    `dt*(u/h)` becomes `u*(dt/h)`.
  }];
}

def DistributeFactors : Field_Pass<"distribute-factors"> {
  let summary = "Moves the factor of a sum into the coefficients of its terms";
  let description = [{
    Assumes that `use-reciprocals` has run. Acts on real arrays that vary in a loop, if every term
    has a coefficient and each new coefficient still lacks an axis. That saves one multiplication.

    `dt*(a*u - b*v)` becomes `(dt*a)*u - (dt*b)*v`.
  }];
}

def FormFmas : Field_Pass<"form-fmas"> {
  let summary = "Contracts multiplications and additions into fused multiply-adds";
  let description = [{
    Assumes that locations have been resolved and equal formulas merged. Acts on real arrays that
    vary in a loop, where the product has the axes of the sum and varies as often. The product must
    have no other use, unless it only scales an array and only such sums use it. A bracket that
    holds nothing but products is added term by term.

    `u - (a*v + b*w)` becomes `fma(-b, w, fma(-a, v, u))`.
  }];
}

//===------------------------------------------------------------------------------------------===//
// On request
//===------------------------------------------------------------------------------------------===//

def FieldPipeline : Field_Pass<"field-pipeline"> {
  let summary = "Runs the passes above in their order, as `buildFieldPipeline` does";
  let options = [
    Option<"optimize", "optimize", "bool", "true", "Run the optimisations too">,
    Option<"fma", "fma", "bool", "false", "The target has fused multiply-add">
  ];
}

def ObserveState : Field_Pass<"observe-state"> {
  let summary = "Adds the outputs by which `fusionc verify` compares two builds";
  let description = [{
    Runs on the front end's output, before any other pass. Fields are recorded as
    `field.<name>`, in their own axis order, with 0 on Dirichlet walls.

    `mode=steps` adds the output `verify.steps`. It holds every field at the start of each step
    that is a multiple of `every`, and at the end.

    `mode=statements` adds an output `verify.<k>`, with k from 0, for each assignment to a field
    (first values too), and for each field that an `evolve` changes; the inside of an `evolve` is
    not observed. It gets a record whenever that statement has run with `first <= step < last`:

    | Item                 | Value                                                           |
    |----------------------|-----------------------------------------------------------------|
    | `field.<name>`       | The field.                                                      |
    | `verify.line.<path>` | The statement's line. In the path, `/` is `%2F` and `%` is `%25`. |
    | `verify.sequence`    | The number of earlier records in all these outputs together.    |

    `store @u = e` becomes `store @u = e;  if first <= step < last { record @verify.0 (u, ...) }`.
  }];
  let options = [
    Option<"mode", "mode", "std::string", [{"steps"}], "'steps' or 'statements'">,
    Option<"every", "every", "int64_t", "1", "Steps between records, in mode 'steps'">,
    Option<"first", "first", "int64_t", "0", "The first step observed, in mode 'statements'">,
    Option<"last", "last", "int64_t", "1", "The first step no longer observed">
  ];
}

def CaptureStatement : Field_Pass<"capture-statement"> {
  let summary = "Adds the outputs that hold one statement's inputs and results";
  let description = [{
    Runs on what the front end gives with `--mark-statements`, and removes the marks. The statement
    is captured in whichever of its copies runs at the chosen moment. Each copy, from the calls of
    a pipeline and the stages of an `evolve`, has two outputs of its own, so every `evolve` is
    expanded here. The module gets the attribute `fusion.capture`. `docs/capture.md` describes that,
    and the outputs' items.

    `store @u = e` becomes
    `if due { record @"capture/inputs" };  store @u = e;  if due { record @"capture/results" }`.
  }];
  let options = [
    Option<"statement", "statement", "unsigned", "0", "The number of a marked statement">,
    Option<"step", "step", "int64_t", "0", "Its runs in earlier steps do not count">,
    Option<"skip", "skip", "int64_t", "0", "So many of its runs that count are passed over">
  ];
}

def IsolateStatement : Field_Pass<"isolate-statement"> {
  let summary = "Makes a program that runs one statement again and again on saved inputs";
  let description = [{
    Runs on what the front end gives with `--mark-statements`. Only the declarations, the statement
    and the frozen values that it reads are kept. The module's attribute `fusion.inputs` lists the
    datasets that are read from the file that the new param `replay.inputs` names.

        read the inputs
        repeat replay.passes {
          store those that vary in the whole program
          compute the frozen values
          loop time { the statement, once }
        }
        record @replay

    The time loop is a fence: nothing is hoisted from it that the whole program would compute each
    time that the statement runs.
  }];
  let options = [
    Option<"statement", "statement", "unsigned", "0", "The number of a marked statement">
  ];
}
