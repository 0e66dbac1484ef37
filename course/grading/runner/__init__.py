"""Running a saved notebook in a child process."""
