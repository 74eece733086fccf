# find_package(Fusion) gives
#
#   fusion_add_library(TARGET SPEC [LINK file...] [DEPENDS file...] [OPTIONS option...])
#
# which compiles a spec with `fusionc compile --library`. Whatever links TARGET gets the library, its
# header, MPI, and, if the project has Fortran, its module. DEPENDS names the files that it imports.
find_program(FUSIONC fusionc HINTS ${CMAKE_CURRENT_LIST_DIR}/../../../bin REQUIRED)

function(fusion_add_library target spec)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "LINK;DEPENDS;OPTIONS")
  cmake_path(ABSOLUTE_PATH spec)
  cmake_path(GET spec STEM LAST_ONLY name)
  if(NOT name MATCHES "^[A-Za-z]([A-Za-z0-9_]*[A-Za-z0-9])?$")
    message(FATAL_ERROR "'${name}' begins the names of the library's functions, so the spec needs "
                        "a name of letters, digits and underscores")
  endif()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER languages INCLUDE REGEX "^(C|CXX|Fortran)$")
  find_package(MPI REQUIRED COMPONENTS ${languages})

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.fusion)
  set(made ${folder}/lib${name}.so ${folder}/${name}.h ${folder}/${name}.f90 ${folder}/${name}.py)
  list(TRANSFORM given_LINK PREPEND --link= OUTPUT_VARIABLE links)
  file(MAKE_DIRECTORY ${folder})
  # A project that has chosen its MPI has the library built with the same.
  add_custom_command(OUTPUT ${made} DEPENDS ${spec} ${given_LINK} ${given_DEPENDS} ${FUSIONC}
    COMMAND ${CMAKE_COMMAND} -E env $<$<BOOL:${MPI_CXX_COMPILER}>:MPICXX=${MPI_CXX_COMPILER}>
            ${FUSIONC} compile ${spec} --library -o ${folder} ${links} ${given_OPTIONS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}_spec DEPENDS ${made})

  set(scope INTERFACE)
  if(Fortran IN_LIST languages)
    set(scope PUBLIC)
    add_library(${target} STATIC ${folder}/${name}.f90)
    set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY ${folder}
                          POSITION_INDEPENDENT_CODE ON)
  else()
    add_library(${target} INTERFACE)
  endif()
  add_dependencies(${target} ${target}_spec)
  list(TRANSFORM languages PREPEND MPI::MPI_)
  target_include_directories(${target} ${scope} ${folder})
  target_link_libraries(${target} ${scope} ${folder}/lib${name}.so ${languages})
endfunction()
