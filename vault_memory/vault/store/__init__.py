"""SQLite files and background threads, which every other package here builds on."""
