"""Long-range correlation: how far a walk driven by a text strays, beside the walks of its shuffles."""
