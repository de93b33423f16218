"""What travels with a checkpoint: a flat folder with sibling imports only."""
