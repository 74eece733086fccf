// RUN: fusion-translate --emit-manifest %s | FileCheck %s

// CHECK:      "name": "wave"
// CHECK:      "comment": "the \"size\"",
// CHECK-NEXT: "fixed": true,
// CHECK-NEXT: "name": "n",
// CHECK-NEXT: "spelling": "2^3",
// CHECK-NEXT: "type": "integer"
module attributes {fusion.name = "wave"} {
  func.func @fusion.simulate() {
    field.declarations {
      %eight = arith.constant 8 : i64
      %n = field.param "n" %eight : i64 "2^3" "the \"size\"" {fixed}
    }
    return
  }
}
