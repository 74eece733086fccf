# The runtime's unit tests. runtime/CMakeLists.txt adds them if FUSION_BUILD_TESTS is set.
find_package(GTest REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS *.cpp)
add_executable(runtime-tests ${tests})
target_compile_options(runtime-tests PRIVATE -O0)
set_source_files_properties(interp_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
target_link_libraries(runtime-tests PRIVATE fusion_runtime GTest::gtest)

set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
  OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive)
foreach(ranks 1 3 4 6)
  add_test(NAME runtime-on-${ranks}-ranks
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:runtime-tests>)
  set_tests_properties(runtime-on-${ranks}-ranks PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()
