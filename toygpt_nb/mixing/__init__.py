"""How often to draw from each source of training data."""
