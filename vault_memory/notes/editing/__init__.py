"""Working out a note's new text from a requested change, and showing the difference."""
