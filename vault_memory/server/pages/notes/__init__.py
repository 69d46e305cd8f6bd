"""The pages that show and find notes: one note, folders, tags, properties, tasks, search and history."""
