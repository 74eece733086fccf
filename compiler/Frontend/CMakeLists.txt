find_program(ANTLR4 antlr4)
fusion_require(ANTLR4 antlr4 antlr4 antlr)
find_path(ANTLR4_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime)
fusion_require(ANTLR4_INCLUDE_DIR "ANTLR's runtime" libantlr4-runtime-dev antlr-cpp-runtime)
find_library(ANTLR4_LIBRARY antlr4-runtime REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
fusion_require(UTF8PROC_INCLUDE_DIR utf8proc libutf8proc-dev libutf8proc)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

set(dsl ${PROJECT_SOURCE_DIR}/dsl)
set(grammar ${CMAKE_CURRENT_BINARY_DIR}/Grammar)
set(generated ${grammar}/FusionLexer.cpp ${grammar}/FusionParser.cpp)
add_custom_command(OUTPUT ${generated} ${grammar}/FusionLexer.h ${grammar}/FusionParser.h
  DEPENDS ${dsl}/Fusion.g4 WORKING_DIRECTORY ${dsl}
  COMMAND ${ANTLR4} -Dlanguage=Cpp -no-listener -package grammar -o ${grammar} Fusion.g4)
set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -w)

# Text to syntax trees. ANTLR 4.9's headers are not valid C++20, and they are slow to compile, so
# this library keeps them to itself.
file(GLOB sources CONFIGURE_DEPENDS Syntax/*.cpp)
add_library(FusionSyntax STATIC ${sources} ${generated})
set_target_properties(FusionSyntax PROPERTIES CXX_STANDARD 17)
target_include_directories(FusionSyntax SYSTEM PRIVATE
  ${grammar} ${ANTLR4_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(FusionSyntax PRIVATE ${ANTLR4_LIBRARY} ${UTF8PROC_LIBRARY})
# Each input of the fuzzer has the prelude parsed anew.
target_compile_options(FusionSyntax PRIVATE $<$<BOOL:${FUSION_SANITIZE}>:-O1>)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${dsl}/prelude.fus)
file(READ ${dsl}/prelude.fus prelude)
file(CONFIGURE OUTPUT Prelude.inc CONTENT "R\"fus(@prelude@)fus\"\n" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp Formulas/*.cpp Program/*.cpp Terms/*.cpp)
add_library(FusionFrontend STATIC ${sources})
fusion_use_mlir(FusionFrontend)
target_link_libraries(FusionFrontend PUBLIC FusionField FusionSyntax)
