# Finds nodes that are slow or compute wrongly. Start it on every rank of the nodes in doubt:
#   mpirun xhpcg --setup node-health.yaml --output-dir health --html health/page.html
# Each node runs a problem of its own, and then all run one together. If a node is an outlier, it exits
# with 1 and prints a list for --exclude. On GPU nodes, add --per-gpu.
command: run
per-node: true
size: 5%
rt: 30
