# What a wheel and `cmake --install` hold: the driver's package, with the rest in its `parts/`.
if(SKBUILD)
  set(package fusionc)
  set(prefix ${SKBUILD_DATA_DIR})
else()
  set(package lib/fusionc/fusionc)
  set(prefix .)
endif()

install(DIRECTORY compiler/driver/fusionc/ DESTINATION ${package} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY runtime templates examples editors DESTINATION ${package}/parts
        PATTERN __pycache__ EXCLUDE PATTERN *.out EXCLUDE)
install(TARGETS fusion-opt fusion-translate DESTINATION ${package}/parts/build/bin)
foreach(file IN ITEMS libfusion_runtime.a link-flags.txt facts.txt)
  install(FILES ${PROJECT_BINARY_DIR}/runtime/${file} DESTINATION ${package}/parts/build/runtime)
endforeach()

# `find_package` looks beside each folder of PATH, so it finds these wherever `fusionc` is found.
install(FILES cmake/FusionConfig.cmake DESTINATION ${prefix}/share/cmake/Fusion)
configure_file(cmake/FusionConfig.cmake share/cmake/Fusion/FusionConfig.cmake COPYONLY)

if(NOT SKBUILD)
  find_package(Python 3.11 COMPONENTS Interpreter)
  fusion_require(Python_FOUND "Python 3.11" python3-venv python)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [=[${Python_EXECUTABLE}]=]
    [=[${PROJECT_SOURCE_DIR}/scripts/lib/install_launcher.py]=] \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")")
endif()
