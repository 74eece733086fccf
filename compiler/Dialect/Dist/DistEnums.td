// The enumerations of the `dist` dialect, apart from those of `field`, which TableGen would repeat.
#ifndef FUSION_DIST_ENUMS
#define FUSION_DIST_ENUMS

include "mlir/IR/EnumAttr.td"

class Dist_Enum<string name, string summary, list<string> cases>
    : I32EnumAttr<name, summary, !foreach(i, !range(cases), I32EnumAttrCase<cases[i], i>)> {
  let cppNamespace = "::fusion::dist";
}

// A `state` lasts for the whole run. The others are written once. A `computed` buffer is computed
// in its margins too; those of a `state` or an `exchanged` buffer are filled by `dist.halo`. A
// `slab` has no memory of its own: a transform or a `dist.slices` shows it a piece at a time.
def Dist_Storage
    : Dist_Enum<"Storage", "kind of buffer", ["state", "exchanged", "computed", "slab"]>;

def Dist_TransformKind
    : Dist_Enum<"TransformKind", "kind of transform", ["forward", "inverse", "filter"]>;

// What bounds leave out: only Dirichlet `walls`, only a `rim` along the ends, or `any` points.
def Dist_Exclusion : Dist_Enum<"Exclusion", "what bounds leave out", ["walls", "rim", "any"]>;

#endif
