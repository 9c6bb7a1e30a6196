"""The statistics that can be measured on twins: one file each, listed in `registry`."""
