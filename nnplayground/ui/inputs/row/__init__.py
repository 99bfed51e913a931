"""The current input as a row of a table, and the answer to it."""
