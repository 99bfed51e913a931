"""Text as an input: the line to type in, the next letter, writing, and what a language model has learned."""
