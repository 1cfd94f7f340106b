# Jacobi and JOR over size and threads, after Alzahrani et al. These are their sizes; they ran on
# up to 24 threads.
title: Jacobi and JOR
command: solve
solver: jacobi
generate: dominant
repeats: 3
sweep:
  rows: [100000, 250000, 500000, 1000000]
  threads: [1, 2]
  omega: [1, 0.8]
