cmake_minimum_required(VERSION 3.22)
project(MySolve LANGUAGES CXX)

find_package(StrataHPCG REQUIRED)

add_executable(my_solve main.cpp richardson.cpp)
target_link_libraries(my_solve PRIVATE StrataHPCG::strata)
