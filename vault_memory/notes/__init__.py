"""What a note's text means and how to change it. Nothing here knows about a vault."""
