"""From logits to text: sampling, search, and measures of the result."""
