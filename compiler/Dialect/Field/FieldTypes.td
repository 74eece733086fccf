// The `field` dialect, with its types, attributes and enumerations.
#ifndef FUSION_FIELD_TYPES
#define FUSION_FIELD_TYPES

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Field_Dialect : Dialect {
  let name = "field";
  let cppNamespace = "::fusion::field";
  let summary = "Whole arrays as SSA values over named axes";
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
  let dependentDialects = ["mlir::arith::ArithDialect", "mlir::complex::ComplexDialect",
                           "mlir::func::FuncDialect", "mlir::scf::SCFDialect"];
}

// An enumeration whose C++ names are its spellings.
class Field_Enum<string name, string summary, list<string> cases>
    : I32EnumAttr<name, summary,
                  !foreach(i, !range(cases), I32EnumAttrCase<cases[i], i>)> {
  let cppNamespace = "::fusion::field";
}

def Field_AxisKind : Field_Enum<"AxisKind", "kind of axis", [
  "periodic", "nodes", "cells", "linked", "range", "gauss_legendre", "gauss_laguerre",
  "gauss_hermite", "modes", "half_modes"]>;

def Field_Role : Field_Enum<"Role", "what a state is for", ["field", "param", "clock", "scratch"]>;

def Field_RuleKind : Field_Enum<"RuleKind", "boundary rule", ["dirichlet", "neumann", "value"]>;

def Field_Profile : Field_Enum<"Profile", "function of position along one axis", [
  "coordinate", "index", "mode", "weight", "mean_weight"]>;

def Field_Property : Field_Enum<"Property", "scalar fact about an axis", [
  "size", "spacing", "length"]>;

def Field_Combiner : Field_Enum<"Combiner", "reduction operator", ["sum", "max", "min"]>;

def Field_Interpolant : Field_Enum<"Interpolant", "kind of interpolant", ["spline", "lagrange"]>;

def Field_Scheme : Field_Enum<"Scheme", "Runge-Kutta scheme", [
  "euler", "midpoint", "ssprk3", "rk4"]>;

// `MapSignatures.cpp` gives each one's operands and result.
def Field_MapKind : Field_Enum<"MapKind", "pointwise operation", [
  "convert", "select", "add", "sub", "mul", "div", "neg", "pow", "floor_div", "mod", "min", "max",
  "eq", "ne", "lt", "le", "gt", "ge", "logical_and", "logical_or", "logical_not",
  "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
  "exp", "log", "log10", "sqrt", "erf", "erfc", "j0", "j1", "i0", "i0e",
  "abs", "sign", "real", "imag", "conj", "arg", "floor", "ceil", "round",
  "fma", "hash", "unit", "add_overflows", "sub_overflows", "mul_overflows", "pow_overflows",
  "external"]>;

class Field_Type<string name, string typeMnemonic> : TypeDef<Field_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Field_ArrayType : Field_Type<"Array", "array"> {
  let summary = "a value at each point of one or more named axes";
  let description = [{
    `!field.array<f64, x, y half, z either>` lies at whole points of `x`, half points of `y`, and
    whichever its user needs along `z`. Axes are a set, kept sorted by name: a value has no storage
    order. A value with no axes has the bare element type: `i1`, `i64`, `f64` or `complex<f64>`.
  }];
  let parameters = (ins "mlir::Type":$element, ArrayRefParameter<"::fusion::field::Dim">:$dims);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Field_TextType : Field_Type<"Text", "text"> { let summary = "a string"; }

def Field_ListType : Field_Type<"List", "list"> { let summary = "a list of numbers"; }

def Field_Scalar : Type<CPred<"::fusion::field::isScalar($_self)">, "bool, int, real or complex">;
def Field_Value : AnyTypeOf<[Field_Scalar, Field_ArrayType]>;
def Field_Any : AnyTypeOf<[Field_Scalar, Field_ArrayType, Field_TextType, Field_ListType]>;

def Field_RuleAttr : AttrDef<Field_Dialect, "Rule"> {
  let mnemonic = "rule";
  let summary = "the kinds of boundary rule at the two ends of an axis";
  let parameters = (ins "mlir::StringAttr":$axis, EnumParameter<Field_RuleKind>:$low,
                        EnumParameter<Field_RuleKind>:$high);
  let assemblyFormat = "`<` $axis `,` $low `,` $high `>`";
}

def Field_Rules : TypedArrayAttrBase<Field_RuleAttr, "boundary rules">;

#endif
