# Complex BiCG on thresholded method-of-moments matrices, after De Donno et al., at their full sizes
# and tolerance. The matrices are generated, with their density and uneven rows.
title: BiCG in CSR and HYB
command: solve
solver: bicg
generate: moments
tolerance: 1e-7
repeats: 5
sweep:
  rows: [2000, 4000, 6000, 8000, 10000]
  format: [csr, hyb]
