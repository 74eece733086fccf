// Ops that read and change state, steer control, and talk to the user. `scf.if` and `scf.for`
// (without results) serve for `if` and `repeat`.

def Field_LoadOp : Field_Op<"load", [MemoryEffects<[MemRead]>,
                                     DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "The value that a state has now; later stores do not change it";
  let arguments = (ins FlatSymbolRefAttr:$state);
  let results = (outs Field_Any:$result);
  let assemblyFormat = "$state `:` type($result) attr-dict";
}

class Field_AssignOp<string mnemonic, list<Trait> traits = []>
    : Field_Op<mnemonic, traits # [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins FlatSymbolRefAttr:$state, Field_Any:$value, Optional<Field_Value>:$where);
  let assemblyFormat =
      "$state `=` $value `:` type($value) (`where` $where^ `:` type($where))? attr-dict";
}

def Field_StoreOp : Field_AssignOp<"store"> {
  let summary = "Sets a state at the points where a condition holds";
  let description = [{
    The value has the state's element type. It and the condition may lack axes of the state.
  }];
}

def Field_EvolveOp : Field_Op<"evolve", [SingleBlock, NoTerminator]> {
  let summary = "One Runge-Kutta step; the region runs once for each stage";
  let arguments = (ins Field_Scheme:$scheme, F64:$dt);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$scheme $dt $region attr-dict";
}

def Field_RateOp : Field_AssignOp<"rate", [HasParent<"EvolveOp">]> {
  let summary = "A field's time derivative in this stage, which is 0 where the condition fails";
}

def Field_LoopOp : Field_Op<"loop", [SingleBlock, NoTerminator]> {
  let summary = "Repeats its region until a `field.break_unless` leaves it";
  let description = [{ Serves for `while`, and, marked `time`, for `run`. }];
  let arguments = (ins UnitAttr:$time);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "(`time` $time^)? $region attr-dict";
  let hasVerifier = 1;
}

def Field_BreakUnlessOp : Field_Op<"break_unless", [HasParent<"LoopOp">]> {
  let summary = "Leaves the loop if the condition is false";
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def Field_ProgressOp : Field_Op<"progress"> {
  let summary = "Ends a time step: the new `step` and `t`, and the fraction of the run now done";
  let arguments = (ins I64:$step, F64:$time, F64:$fraction);
  let assemblyFormat = "operands attr-dict";
}

def Field_RecordOp : Field_Op<"record", [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Appends a record to an output; each output has at most one such op";
  let arguments = (ins FlatSymbolRefAttr:$output, I64:$step, F64:$time,
                       Variadic<Field_Value>:$items);
  let assemblyFormat = "$output $step `,` $time (`(` $items^ `:` type($items) `)`)? attr-dict";
}

def Field_RestartsOp : Field_Op<"restarts"> {
  let summary = "Whether the run goes on from a checkpoint";
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

def Field_RestoreOp : Field_Op<"restore", [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Sets a state from the checkpoint; a part of the clock that it lacks stays as it is";
  let arguments = (ins FlatSymbolRefAttr:$state);
  let assemblyFormat = "$state attr-dict";
}

def Field_PollOp : Field_Op<"poll"> {
  let summary = "Lets the runtime look up between steps, and gives whether it wants a checkpoint";
  let description = [{ `last` says that the run ends here. The step's records have been made. }];
  let arguments = (ins I64:$step, I1:$last);
  let results = (outs I1:$due);
  let assemblyFormat = "operands attr-dict";
}

def Field_PrintOp : Field_Op<"print"> {
  let summary = "Prints scalars and text on one line";
  let arguments = (ins Variadic<AnyTypeOf<[Field_Scalar, Field_TextType]>>:$items);
  let assemblyFormat = "$items `:` type($items) attr-dict";
}

def Field_CheckOp : Field_Op<"check"> {
  let summary = "Stops the program, with the message and this op's location, unless all is well";
  let arguments = (ins I1:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict";
}
