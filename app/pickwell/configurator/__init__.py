"""Valid values, completions, conflicts and repairs."""
