"""Why training is not going well."""
