// Linear systems.

def Field_Method : Field_Enum<"Method", "method of solution", [
  "automatic", "spectral", "banded", "multigrid", "direct", "petsc", "response"]>;

def Field_SolveOp : Field_Op<"solve", [SingleBlock, NoTerminator, AttrSizedOperandSegments]> {
  let summary = "Sets the states that its equations name, so that each residual is zero";
  let description = [{
    Inside the region, a `field.load` of such a state stands for the unknown, and every residual is
    affine in those loads. `rtol` and `max_iterations` belong to `multigrid`, `options` to `petsc`,
    and `kept`, the unknowns of the dense matrix, to `response`.
  }];
  let arguments = (ins Field_Method:$method, Optional<F64>:$rtol, Optional<I64>:$max_iterations,
                       Optional<Field_TextType>:$options,
                       OptionalAttr<FlatSymbolRefArrayAttr>:$kept);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $method (`rtol` $rtol^)? (`max_iterations` $max_iterations^)? (`options` $options^)?
    (`kept` $kept^)? $region attr-dict
  }];
  let hasVerifier = 1;
}

def Field_EquationOp : Field_AssignOp<"equation", [HasParent<"SolveOp">]> {
  let summary = "A residual, giving a row for each point of an unknown where the condition holds";
  let description = [{ A later row replaces an earlier one. Dirichlet walls get no row. }];
}
