"""The mathematics, in NumPy alone. Read it in this order:

1. `reference`: the forward pass, backpropagation and the optimizers, as in a textbook.
2. `activations`, `losses` and `optimizers`: one record for each.
3. `layers`: `connection` is the interface, `fully_connected` its simplest case, and `layer` the table.
4. `architecture` and `network`: the layers in a row, and their parameters in one vector.
5. `passes`: what `reference` does, planned once as NumPy calls on fixed buffers and then replayed.
6. `inference` runs those passes for display, and `trainer` for training, with `settings`, `batches`
   and `gradients`. `stacks` trains many runs at once, and `threads` uses several cores.
"""
