"""Episodes, and feedback on them and on memories."""
