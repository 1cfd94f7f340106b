# One set on a small box: is the build sound?
command: run
size: 64
rt: 0
