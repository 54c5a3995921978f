"""Finding, reading and writing the files that hold Python code."""
