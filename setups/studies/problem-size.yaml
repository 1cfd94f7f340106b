# Does a size whose sweeps stay in cache pay, as Komatsu et al. found for hyperplanes?
# Full size: add sides up to a quarter of memory, which 'xhpcg --size 25% --dry-run' names.
title: Problem size
command: run
rt: 0.3
repeats: 3
sweep:
  size: [16, 24, 32, 48, 64, 96, 128]
cases:
  sell, multicolor: {format: sell, ordering: multicolor}
  ell, hyperplane: {format: ell, ordering: hyperplane}
