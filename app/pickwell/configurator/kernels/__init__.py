"""The compiled core of the solver. docs/configurator.md describes the method."""
