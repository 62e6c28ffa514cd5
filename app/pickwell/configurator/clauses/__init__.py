"""The solver for products whose options require and exclude each other. See docs/configurator.md."""
