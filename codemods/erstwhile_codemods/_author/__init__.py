"""What the commands for a library's author do."""
