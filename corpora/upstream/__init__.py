"""From upstream packages to texts: how each is fetched, and one recipe for each source of the panel."""
