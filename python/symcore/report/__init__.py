"""Results as people and programs read them: terminal tables, JSON, CSV, plots and pages."""
