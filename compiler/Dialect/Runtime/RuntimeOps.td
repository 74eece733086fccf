// The `rt` dialect: what C++ has and `arith`, `scf` and `vector` lack.
#ifndef FUSION_RUNTIME_OPS
#define FUSION_RUNTIME_OPS

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Runtime_Dialect : Dialect {
  let name = "rt";
  let cppNamespace = "::fusion::rt";
  let summary = "Calls of the runtime, pointers and variables: one C++ construct an op";
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

class Runtime_Type<string name, string typeMnemonic> : TypeDef<Runtime_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Runtime_ObjectType : Runtime_Type<"Object", "object"> {
  let summary = "a type of the runtime, by its C++ spelling";
  let parameters = (ins StringRefParameter<>:$spelling);
  let assemblyFormat = "`<` $spelling `>`";
}

def Runtime_PointerType : Runtime_Type<"Pointer", "pointer"> {
  let summary = "a pointer to elements; unless `writable`, nothing changes them while it exists";
  let parameters = (ins "mlir::Type":$element, "bool":$writable);
  let assemblyFormat = "`<` $element `,` `writable` `=` $writable `>`";
}

def Runtime_VariableType : Runtime_Type<"Variable", "variable"> {
  let summary = "a local variable";
  let parameters = (ins "mlir::Type":$element);
  let assemblyFormat = "`<` $element `>`";
}

def Runtime_WordAttr : AttrDef<Runtime_Dialect, "Word"> {
  let mnemonic = "word";
  let summary = "a name from the runtime's headers, as an argument";
  let parameters = (ins StringRefParameter<>:$spelling);
  let assemblyFormat = "`<` $spelling `>`";
}

def Runtime_OperandAttr : AttrDef<Runtime_Dialect, "Operand"> {
  let mnemonic = "operand";
  let summary = "an operand of the call, as an argument";
  let parameters = (ins "unsigned":$number);
  let assemblyFormat = "`<` $number `>`";
}

def Runtime_AddressAttr : AttrDef<Runtime_Dialect, "Address"> {
  let mnemonic = "address";
  let summary = "the address of an operand of the call, as an argument";
  let parameters = (ins "unsigned":$number);
  let assemblyFormat = "`<` $number `>`";
}

class Runtime_Op<string mnemonic, list<Trait> traits = []> : Op<Runtime_Dialect, mnemonic, traits>;

// Whether the op has effects depends on its attributes or types.
class Runtime_MaybePureOp<string mnemonic>
    : Runtime_Op<mnemonic, [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
                            DeclareOpInterfaceMethods<ConditionallySpeculatable>]>;

def Runtime_CallOp : Runtime_MaybePureOp<"call"> {
  let summary = "Calls a function of the runtime, or a `method` of the first operand";
  let description = [{
    Each of `arguments` is an operand or its address, a word, a string, an integer, a bool, or an
    array of these in braces. A `pure` call depends on nothing else, and cannot fail. A `wide` one
    also takes a vector as its first operand, and then gives a result for each lane.
  }];
  let arguments = (ins StrAttr:$callee, Variadic<AnyType>:$inputs, ArrayAttr:$arguments,
                       UnitAttr:$method, UnitAttr:$pure, UnitAttr:$wide);
  let results = (outs Optional<AnyType>:$result);
  let assemblyFormat = [{
    (`pure` $pure^)? (`method` $method^)? $callee `(` $inputs `)` $arguments attr-dict `:`
    functional-type($inputs, $result)
  }];
  let hasVerifier = 1;
}

def Runtime_ClosureOp : Runtime_Op<"closure", [SingleBlock, NoTerminator]> {
  let summary = "A lambda that takes its region's arguments, and captures by reference";
  let description = [{ One that `keeps` outlives its pass of a loop, and copies that pass's values. }];
  let arguments = (ins UnitAttr:$keeps);
  let results = (outs Runtime_ObjectType:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict `:` qualified(type($result))";
}

def Runtime_VariableOp : Runtime_Op<"variable"> {
  let summary = "Declares a variable, which starts as zero";
  let results = (outs Res<Runtime_VariableType, "the variable", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

class Runtime_Holds<string value>
    : TypesMatchWith<"the value has the variable's type", "variable", value,
                     "llvm::cast<VariableType>($_self).getElement()">;

def Runtime_GetOp : Runtime_Op<"get", [Runtime_Holds<"result">]> {
  let summary = "The value that a variable has now";
  let arguments = (ins Arg<Runtime_VariableType, "the variable", [MemRead]>:$variable);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$variable attr-dict `:` qualified(type($variable))";
}

def Runtime_SetOp : Runtime_Op<"set", [Runtime_Holds<"value">]> {
  let summary = "Assigns to a variable";
  let arguments = (ins Arg<Runtime_VariableType, "the variable", [MemWrite]>:$variable,
                       AnyType:$value);
  let assemblyFormat = "$variable `=` $value attr-dict `:` qualified(type($variable))";
}

def Runtime_LoopOp : Runtime_Op<"loop", [SingleBlock, NoTerminator]> {
  let summary = "Repeats its region until an `rt.break_unless` leaves it";
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
}

def Runtime_BreakUnlessOp : Runtime_Op<"break_unless", [HasParent<"LoopOp">]> {
  let summary = "Leaves the loop if the condition is false";
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def Runtime_OffsetOp : Runtime_Op<"offset", [Pure, AllTypesMatch<["pointer", "result"]>]> {
  let summary = "A pointer so many elements further on";
  let arguments = (ins Runtime_PointerType:$pointer, I64:$index);
  let results = (outs Runtime_PointerType:$result);
  let assemblyFormat = "$pointer `[` $index `]` attr-dict `:` qualified(type($pointer))";
}

def Runtime_LoadOp : Runtime_MaybePureOp<"load"> {
  let summary = "An element, or a vector of consecutive ones; of complex elements, one part";
  let description = [{ `vectorize` fetches what follows a `leading` load ahead of time. }];
  let arguments = (ins Runtime_PointerType:$pointer, I64:$index, UnitAttr:$imaginary,
                       UnitAttr:$leading);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    (`imaginary` $imaginary^)? $pointer `[` $index `]` attr-dict `:` qualified(type($pointer)) `->`
    type($result)
  }];
  let hasVerifier = 1;
}

def Runtime_StoreOp : Runtime_Op<"store", [AttrSizedOperandSegments]> {
  let summary = "Sets an element, or consecutive ones; complex elements take two parts";
  let description = [{ A vector bypasses the caches if `stream` is true, and is then aligned. }];
  let arguments = (ins Arg<Runtime_PointerType, "the pointer", [MemWrite]>:$pointer, I64:$index,
                       Variadic<AnyType>:$parts, Optional<I1>:$stream);
  let assemblyFormat = [{
    $pointer `[` $index `]` `=` $parts (`stream` $stream^)? attr-dict `:`
    qualified(type($pointer)) `,` type($parts)
  }];
  let hasVerifier = 1;
}

def Runtime_TallyOp : Runtime_Op<"tally"> {
  let summary = "Adds a real, or each lane of a vector, to an exact sum";
  let arguments = (ins Arg<Runtime_ObjectType, "the `Tally`", [MemRead, MemWrite]>:$tally,
                       AnyTypeOf<[F64, VectorOfNonZeroRankOf<[F64]>]>:$terms);
  let assemblyFormat = "$tally `,` $terms attr-dict `:` qualified(type($tally)) `,` type($terms)";
}

#endif
