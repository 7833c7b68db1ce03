"""What every node has: a lifetime, parameters and diagnostics. `host` is the node that runs stages."""
