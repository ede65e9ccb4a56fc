"""Things that give next-token logits: a hand-written table and a GPT."""
