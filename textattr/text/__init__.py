"""Text to tokens, and tokens to n-gram features."""
