# A run that can be submitted: half an hour on a quarter of memory.
command: run
size: 25%
rt: 1800
