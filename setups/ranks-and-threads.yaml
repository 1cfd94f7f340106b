# Finds the fastest way to divide a node into ranks and threads, and prints the line that launches it.
# Start it on one whole node. A share of memory gives every point about the same rows in all.
title: Ranks and threads
command: run
size: 5%
rt: 5
repeats: 3
sweep:
  ranks: auto
