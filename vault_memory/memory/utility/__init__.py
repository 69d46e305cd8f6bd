"""How useful each memory and episode has proved, worked out from the feedback logs."""
