"""The command line. Commands import their services when they run, so that `--help` is instant."""
