"""From a config and a checked corpus to jobs, each named by a hash of all that it depends on."""
