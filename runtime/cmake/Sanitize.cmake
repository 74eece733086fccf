# FUSION_SANITIZE, for the compiler and the runtime alike. One such build serves scripts/sanitize
# and scripts/fuzz, so it also records coverage.
option(FUSION_SANITIZE "Build with ASan, UBSan and libFuzzer's coverage; needs Clang" OFF)

set(sanitizer_flags)
if(FUSION_SANITIZE)
  # Checked code is slow to optimise, and an optimiser may remove the access that is at fault.
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
      -O0 -gline-tables-only)
  add_compile_options(${sanitizer_flags} -fsanitize=fuzzer-no-link)
  add_link_options(${sanitizer_flags})
endif()

# fusion_fuzzer(NAME LIBRARY): the program fuzz-NAME, from test/fuzz/NAME.cpp. An ordinary build
# compiles it without linking, which keeps it valid and shows it to clang-tidy.
function(fusion_fuzzer name library)
  cmake_path(SET source NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../test/fuzz/${name}.cpp)
  if(FUSION_SANITIZE)
    add_executable(fuzz-${name} ${source})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz-${name} PRIVATE ${library})
endfunction()
