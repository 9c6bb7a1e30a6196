"""One module a command. Each parses, calls the function of the same name, and hands over its result."""
