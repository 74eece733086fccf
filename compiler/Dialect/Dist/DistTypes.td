// The `dist` dialect, with its types and attributes.
#ifndef FUSION_DIST_TYPES
#define FUSION_DIST_TYPES

include "Dialect/Dist/DistEnums.td"
include "Dialect/Field/FieldTypes.td"

def Dist_Dialect : Dialect {
  let name = "dist";
  let cppNamespace = "::fusion::dist";
  let summary = "Distributed buffers, the stages that compute them, and communication";
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
  let dependentDialects = ["fusion::field::FieldDialect"];
}

def Dist_BufferType : TypeDef<Dist_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "memory for an array, with its axes in storage order";
  let parameters = (ins "mlir::Type":$element, ArrayRefParameter<"::fusion::field::Dim">:$dims);
  let hasCustomAssemblyFormat = 1;
}

def Dist_TableType : TypeDef<Dist_Dialect, "Table"> {
  let mnemonic = "table";
  let summary = "a dataset with its dimension scales";
}

def Dist_SchemeType : TypeDef<Dist_Dialect, "Scheme"> {
  let mnemonic = "scheme";
  let summary = "an interpolant along one axis";
}

def Dist_FootType : TypeDef<Dist_Dialect, "Foot"> {
  let mnemonic = "foot";
  let summary = "a position along one axis, as a cell and the weights of its coefficients";
}

def Dist_ExtentAttr : AttrDef<Dist_Dialect, "Extent"> {
  let mnemonic = "extent";
  let summary = "the points that matter along one axis";
  let description = [{
    `low` and `high` count the slots needed on each side of a rank's own. `reachLow` and
    `reachHigh` say how many half steps past each end of the axis a needed point can lie: 0 is on
    the wall, and less is inside.
  }];
  let parameters = (ins "int64_t":$low, "int64_t":$high, "int64_t":$reachLow, "int64_t":$reachHigh);
  let assemblyFormat = "`<` $low `,` $high `,` $reachLow `,` $reachHigh `>`";
}

def Dist_SkewAttr : AttrDef<Dist_Dialect, "Skew"> {
  let mnemonic = "skew";
  let summary = "a stage's place in its sweep, along one axis";
  let description = [{
    The stage runs `lag` points behind the sweep's front. It may run before any message arrives,
    or another thread's work, on all but the `low` and `high` points next to a neighbour.
  }];
  let parameters = (ins "int64_t":$lag, "int64_t":$low, "int64_t":$high);
  let assemblyFormat = "`<` $lag `,` $low `,` $high `>`";
}

def Dist_Extents : TypedArrayAttrBase<Dist_ExtentAttr, "an extent for each axis">;
def Dist_Skews : TypedArrayAttrBase<Dist_SkewAttr, "a skew for each axis">;

#endif
