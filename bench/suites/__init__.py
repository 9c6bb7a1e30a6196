"""One module a topic, each with a `run()` that prints its lines through `bench.harness`."""
