"""The Fool it tab."""
