"""What is known of each file's present text: its title, properties, passages and links."""
