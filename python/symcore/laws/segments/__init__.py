"""Segments (motifs): runs of words whose length, frequency or spread over texts never falls."""
