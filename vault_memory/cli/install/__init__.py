"""Setting up agent clients. Their files are the user's: each change is a splice that leaves every other byte."""
