"""The probe as a row of a table."""
