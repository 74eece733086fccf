// RUN: not fusion-translate --emit-cpp %s 2>&1 | FileCheck %s

// CHECK: error: 'math.tan' op has no C++ form
func.func @fusion.simulate(%x: f64) {
  %y = math.tan %x : f64
  return
}
