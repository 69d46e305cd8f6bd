"""Working memory: what an agent keeps at hand during one task."""
