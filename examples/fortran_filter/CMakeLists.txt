cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES Fortran)

find_package(Fusion REQUIRED)
fusion_add_library(aligned aligned.fus)

add_executable(host host.f90)
target_link_libraries(host PRIVATE aligned)
