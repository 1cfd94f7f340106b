# Formats against orderings, after Komatsu et al. on the NEC SX-ACE. The strict rules keep the
# reference's arithmetic, as they did. Full size: --size 25% --rt 60.
title: Formats and orderings
command: run
rules: strict
size: 64
rt: 0
repeats: 3
sweep:
  format: [csr, jad, ell, sell]
  ordering: [natural, hyperplane, multicolor]
