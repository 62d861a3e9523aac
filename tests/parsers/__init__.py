"""Runs libFuzzer on each of our parsers; see docs/testing.md."""
