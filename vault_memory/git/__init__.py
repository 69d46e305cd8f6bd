"""Running the git that is installed, as the user would."""
