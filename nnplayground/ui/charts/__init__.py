"""What the panels' charts are painted with."""
