"""Records, model files, and the list of the outputs that are ours."""
