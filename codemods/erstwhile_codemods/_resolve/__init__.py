"""What a name means: by scope, by import and by inheritance, across files."""
