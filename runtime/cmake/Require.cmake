# fusion_require(VARIABLE WHAT DEBIAN CONDA): stops, and names the packages, unless VARIABLE is true.
function(fusion_require variable what debian conda)
  if(NOT ${variable})
    message(FATAL_ERROR "cannot find ${what}; install Debian's ${debian}, or conda-forge's ${conda}")
  endif()
endfunction()
