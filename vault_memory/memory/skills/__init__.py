"""Skills in the Agent Skills format, with versions that never change."""
