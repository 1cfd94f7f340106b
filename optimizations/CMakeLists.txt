# A module registers itself. Nothing refers to it, so it is linked as an
# object: from an archive the linker would drop it.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS *.cpp)
add_library(strata_modules OBJECT ${modules} ${STRATA_EXTRA_MODULES})
target_include_directories(strata_modules PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(strata_modules PUBLIC strata)
compile_kernels(strata_modules)
compile_as_modules(strata_modules)
