# Is any node slow, or does it throttle? Start it on every rank of the nodes in doubt:
#   mpirun xhpcg --setup node-health.yaml --html health.html
# It names the slowest ranks by host, and gives each set's rate. Add --min-gflops for a pass mark.
command: run
size: 104
rt: 30
