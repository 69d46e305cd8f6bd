"""The operations on bases, Dataview queries and tasks."""
