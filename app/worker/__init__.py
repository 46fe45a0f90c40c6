"""The process that runs jobs, and the pipe to it."""
