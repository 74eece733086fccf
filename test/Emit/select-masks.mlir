// RUN: fusion-translate --emit-cpp %s | FileCheck %s

// Clang refuses a choice between a comparison and a stored mask, whose lanes differ in name.
// CHECK: ? simd::convert<Index>({{.*}} == {{.*}}) : simd::convert<Index>(
func.func @choose(%pick: vector<4xi1>, %old: vector<4xi1>, %a: vector<4xf64>, %b: vector<4xf64>) -> vector<4xi1> {
  %new = arith.cmpf oeq, %a, %b : vector<4xf64>
  %kept = arith.select %pick, %new, %old : vector<4xi1>, vector<4xi1>
  return %kept : vector<4xi1>
}
