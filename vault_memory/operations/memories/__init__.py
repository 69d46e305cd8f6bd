"""The operations on memories."""
