"""What an agent should know for a task, within a budget of tokens."""
