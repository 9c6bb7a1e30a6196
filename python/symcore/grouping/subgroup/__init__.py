"""Language trees from shared roots, by Holm's separation levels."""
