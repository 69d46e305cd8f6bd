"""The pages about agents and the team: activity and undo, memories, episodes, skills, tokens and sync."""
