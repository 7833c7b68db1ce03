"""Values as messages, QoS, and subscriptions to other projects' drivers."""
