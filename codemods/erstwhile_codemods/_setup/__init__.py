"""What a run needs before it reads any code: the project, its settings, its environment and the rules."""
