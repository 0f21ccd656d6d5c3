"""The typed config: its settings, how it is read, and the template that explains it."""
