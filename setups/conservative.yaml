# An official run with only the techniques that vendors' submitted codes use. Every entry has a 32-bit
# column index, and carried-sums is off. The first four techniques below change no arithmetic.
command: run
size: 25%
rt: 1800
format: sell:bits=32
techniques: [selective-caching, wavefront, graphs, overlap, zero-guess, kept-sums, restricted-residual, fused-vectors]
