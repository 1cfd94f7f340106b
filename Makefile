# HPCG's harnesses run 'make arch=NAME' and expect bin/xhpcg and bin/hpcg.dat. The name is ignored,
# because CMake finds the compiler, MPI and Kokkos itself.
PRESET ?= release
CMAKE_ARGS ?=

.PHONY: all clean

all:
	MAKEFLAGS= tools/build $(PRESET) $(CMAKE_ARGS)
	mkdir -p bin
	cp -f build/$(PRESET)/bin/xhpcg bin/xhpcg
	test -e bin/hpcg.dat || cp setups/hpcg.dat bin/hpcg.dat

clean:
	rm -rf build/$(PRESET) bin/xhpcg
