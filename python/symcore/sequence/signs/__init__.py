"""Where each sign stands, and which signs keep the same company."""
