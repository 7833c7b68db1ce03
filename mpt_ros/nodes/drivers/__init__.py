"""Nodes that publish sensor data: a sound card, a bag and the simulator."""
