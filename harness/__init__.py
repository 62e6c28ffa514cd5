"""Servers, oracles and generated inputs that both the tests and the benchmarks use."""
