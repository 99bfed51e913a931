"""What every package builds on: errors, limits, the user's language and folder, jobs and read-only data."""
