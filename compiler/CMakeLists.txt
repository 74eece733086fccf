find_package(MLIR CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir $ENV{CONDA_PREFIX})
fusion_require(MLIR_FOUND "MLIR 22" "libmlir-22-dev and llvm-22-dev" mlir=22)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "fusionc needs MLIR 22, but found ${LLVM_PACKAGE_VERSION}")
endif()

# The compiler spends its time inside MLIR's own library, so more than -O1 only slows the build.
set(FUSION_OPTIMIZE -O1 CACHE STRING "Optimisation of the compiler itself; -O0 builds fastest")
add_compile_options(${FUSION_OPTIMIZE}
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
include(../runtime/cmake/Sanitize.cmake)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR} ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

find_program(LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR})
if(LLD)
  cmake_path(GET LLD PARENT_PATH lld_folder)
  add_link_options(-B${lld_folder} -fuse-ld=lld)
endif()

find_program(MLIR_TBLGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR})
fusion_require(MLIR_TBLGEN mlir-tblgen mlir-22-tools mlir=22)
add_custom_target(fusion-tablegen)

# fusion_tablegen(SOURCE OUTPUT FLAGS...): generates OUTPUT beside SOURCE's place in the build tree.
# An output whose text is unchanged keeps its date, so that nothing is recompiled.
function(fusion_tablegen source output)
  set(made ${CMAKE_CURRENT_BINARY_DIR}/${output})
  cmake_path(GET made PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${made} DEPENDS ${source} DEPFILE ${made}.d
    COMMAND ${MLIR_TBLGEN} ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}/compiler --write-if-changed
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${made} -d ${made}.d)
  string(MAKE_C_IDENTIFIER "tablegen-${output}" target)
  add_custom_target(${target} DEPENDS ${made})
  add_dependencies(fusion-tablegen ${target})
endfunction()

# fusion_dialect(Name namespace): the ops, types, attributes and passes of Dialect/Name.
function(fusion_dialect name namespace)
  set(stem Dialect/${name}/${name})
  foreach(kind IN ITEMS dialect op typedef attrdef)
    set(flags -dialect=${namespace} -typedefs-dialect=${namespace} -attrdefs-dialect=${namespace})
    fusion_tablegen(${stem}Ops.td ${stem}.${kind}.h.inc -gen-${kind}-decls ${flags})
    fusion_tablegen(${stem}Ops.td ${stem}.${kind}.cpp.inc -gen-${kind}-defs ${flags})
  endforeach()
  fusion_tablegen(Dialect/${name}/Passes.td Dialect/${name}/Passes.h.inc
                  -gen-pass-decls -name ${name})
endfunction()

add_library(FusionPrecompiled OBJECT Precompiled.cpp)
target_precompile_headers(FusionPrecompiled PRIVATE Precompiled.h)

function(fusion_use_mlir target)
  add_dependencies(${target} fusion-tablegen)
  target_precompile_headers(${target} REUSE_FROM FusionPrecompiled)
  target_link_libraries(${target} PUBLIC MLIR LLVM)
endfunction()

# fusion_library(Target FOLDER DEPENDENCIES...): every source file under FOLDER.
function(fusion_library target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  fusion_use_mlir(${target})
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# fusion_enums(Name SOURCE): the enumerations of Dialect/Name, from a file that holds no others.
function(fusion_enums name source)
  fusion_tablegen(Dialect/${name}/${source} Dialect/${name}/${name}.enum.h.inc -gen-enum-decls)
  fusion_tablegen(Dialect/${name}/${source} Dialect/${name}/${name}.enum.cpp.inc -gen-enum-defs)
endfunction()

fusion_dialect(Field field)
fusion_enums(Field FieldOps.td)
fusion_dialect(Dist dist)
fusion_enums(Dist DistEnums.td)
fusion_dialect(Runtime rt)
fusion_tablegen(Conversion/Passes.td Conversion/Passes.h.inc -gen-pass-decls -name Conversion)

fusion_library(FusionField Dialect/Field)
fusion_library(FusionDist Dialect/Dist FusionField)
fusion_library(FusionRuntimeDialect Dialect/Runtime)
fusion_library(FusionConversion Conversion FusionDist FusionRuntimeDialect)
fusion_library(FusionEmit Emit FusionDist FusionRuntimeDialect)
add_subdirectory(Frontend)

foreach(tool IN ITEMS fusion-opt fusion-translate)
  add_executable(${tool} tools/${tool}.cpp)
  fusion_use_mlir(${tool})
endforeach()
target_link_libraries(fusion-opt PRIVATE FusionConversion)
target_link_libraries(fusion-translate PRIVATE FusionFrontend FusionEmit)

if(FUSION_BUILD_TESTS OR FUSION_SANITIZE)
  fusion_fuzzer(spec FusionFrontend)
  target_sources(fuzz-spec PRIVATE ../test/fuzz/spec_mutator.cpp)
  target_precompile_headers(fuzz-spec REUSE_FROM FusionPrecompiled)
  # Nearly all of these comparisons are UBSan's, and tracing them took a third of the time.
  target_link_options(fuzz-spec PRIVATE LINKER:--wrap=__sanitizer_cov_trace_const_cmp8)
  # Its own coverage would say nothing of the front end.
  set_source_files_properties(../test/fuzz/spec_mutator.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "-O1;-fno-sanitize=all")
endif()
