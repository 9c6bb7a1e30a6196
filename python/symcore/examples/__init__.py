"""Small generated data sets: what each command runs on when it is given no file."""
